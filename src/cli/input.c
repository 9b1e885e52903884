// Maps files and reads pipes.
#include "input.h"

#include "cli.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_stream(int fd, bool (*is_hopeless)(Input start), Input *input) {
    size_t capacity = 1 << 16;
    char *data = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t size = 0; data != MAP_FAILED;) {
        ssize_t got = read(fd, data + size, capacity - size);
        if (got < 0)
            return false;
        size += (size_t)got;
        *input = (Input){data, size};
        if (got == 0 || (size == capacity && is_hopeless(*input)))
            return true;
        if (size == capacity) {
            data = mremap(data, capacity, 2 * capacity, MREMAP_MAYMOVE);
            capacity *= 2;
        }
    }
    return false;
}

bool read_input(const char *path, bool (*is_hopeless)(Input start), Input *input) {
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (fd < 0)
        return false;
    struct stat status;
    bool done;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        *input = (Input){mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0), status.st_size};
        done = input->data != MAP_FAILED;
    } else {
        done = read_stream(fd, is_hopeless, input);
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return done;
}

void make_writable(Input input) {
    if (mprotect(input.data, input.size, PROT_READ | PROT_WRITE) != 0)
        fail_fault("there is not enough memory for %zu bytes", input.size);
}
