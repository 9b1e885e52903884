// Writes each output to a temporary file beside it, and renames them all at the end.
#include "output.h"

#include "cli.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct Output {
    const char *path;     // as the user gave it
    const char *target;   // absolute, past any links; NULL for a stream
    char *volatile draft; // the temporary file, while it exists
    struct stat old;      // of what it replaces, or zeros
    bool replaces_input;
    bool is_exchanged; // with the old file, which then has the draft's name
    int fd;            // -1 for a pipe or device that is not open yet
    char *data;        // from map_output
    size_t size;
    bool data_is_file; // else it is still to be written
    Output *volatile next;
};

static Output *volatile first;

static const int FATAL_SIGNALS[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS, SIGSEGV,
                                    SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

// NOLINTBEGIN(bugprone-signal-handler): unlink, signal and raise are async-signal-safe
static void drop_drafts(void) {
    for (const Output *output = first; output; output = output->next)
        if (output->draft)
            unlink(output->draft);
}

// Set while files and their records disagree. The pool's threads may take a signal too, so a mask
// on this thread would not hold it back.
static volatile sig_atomic_t holding, held_signal;

static void die_of(int number) {
    if (holding) {
        held_signal = number;
        return;
    }
    drop_drafts();
    signal(number, SIG_DFL);
    raise(number);
}
// NOLINTEND(bugprone-signal-handler)

static void release_signals(void) {
    holding = false;
    if (held_signal)
        die_of(held_signal);
}

static void drop_drafts_at_any_exit(void) {
    at_quick_exit(drop_drafts);
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, with a message
    for (size_t i = 0; i < sizeof FATAL_SIGNALS / sizeof *FATAL_SIGNALS; i++)
        if (signal(FATAL_SIGNALS[i], die_of) == SIG_IGN)
            signal(FATAL_SIGNALS[i], SIG_IGN);
}

static void require(bool done, const Output *output) {
    if (!done)
        fail_fault("cannot write %s: %s", output->path, strerror(errno));
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Follows links, even one to a file that does not exist yet; `stat` has ruled out a loop. Gives
// NULL for a name such as /dev/fd/3, which means an open file and not a place in a folder.
static const char *find_target(const Output *output) {
    char folder[PATH_MAX], link[PATH_MAX];
    for (const char *path = output->path;;) {
        require(realpath(text_of("%.*s.", folder_length(path), path), folder), output);
        if (strncmp(folder, "/proc/", strlen("/proc/")) == 0)
            return NULL;
        int length = (int)readlink(path, link, sizeof link);
        if (length <= 0)
            return text_of("%s/%s", folder, path + folder_length(path));
        path = text_of("%s/%.*s", link[0] == '/' ? "" : folder, length, link);
    }
}

static void open_draft(Output *output) {
    for (const Output *other = first; other != output; other = other->next)
        if (other->target && strcmp(other->target, output->target) == 0)
            fail_usage("the outputs %s and %s are the same file", other->path, output->path);
    bool exists = output->old.st_mode != 0;
    require(!exists || access(output->target, W_OK) == 0, output);

    char *draft = text_of("%.*s.ew-XXXXXX", folder_length(output->target), output->target);
    holding = true;
    output->fd = mkstemp(draft);
    output->draft = output->fd < 0 ? NULL : draft;
    release_signals();
    if (output->fd < 0)
        fail_fault("cannot write %s, as no file can be made in %.*s: %s", output->path,
                   folder_length(draft), draft, strerror(errno));

    // Only root may keep another's ownership, and some file systems have no modes.
    if (exists && fchown(output->fd, output->old.st_uid, output->old.st_gid) != 0)
        (void)!fchown(output->fd, (uid_t)-1, output->old.st_gid);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(output->fd, exists ? output->old.st_mode & 0777 : 0666 & ~mask);
}

static void refuse_source_name(const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension && (strcmp(extension, ".ew") == 0 || strcmp(extension, ".c") == 0))
        fail_usage("%s is named like a source file, and would be overwritten\n"
                   "  help: give the output a name that does not end in %s",
                   path, extension);
}

Output *open_output(const char *path) {
    if (!path[0])
        fail_usage("an output's name is empty");
    refuse_source_name(path);
    if (!first)
        drop_drafts_at_any_exit();
    Output *output = hold(1, sizeof *output), *volatile *last = &first;
    *output = (Output){.path = path, .fd = -1};
    while (*last)
        last = &(*last)->next;
    *last = output;

    struct stat standard;
    bool dash = strcmp(path, "-") == 0, exists = !dash && stat(path, &output->old) == 0;
    require(dash || exists || errno == ENOENT, output);
    if (S_ISDIR(output->old.st_mode))
        fail_fault("cannot write %s: it is a folder", path);
    if (dash ||
        (exists && fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, &output->old)))
        output->fd = dup(STDOUT_FILENO);
    else if (!exists || S_ISREG(output->old.st_mode))
        output->target = find_target(output);
    if (output->target)
        open_draft(output);
    return output;
}

// A claim that cannot succeed would first take all the space that there is, from every program.
static void require_room(const Output *output) {
    struct statvfs disk;
    if (fstatvfs(output->fd, &disk) == 0 && disk.f_blocks > 0 && disk.f_frsize > 0 &&
        output->size / disk.f_frsize > disk.f_bfree)
        fail_fault("cannot write %s: it takes %zu bytes, and its disk has %llu free", output->path,
                   output->size, (unsigned long long)disk.f_bfree * disk.f_frsize);
}

char *map_output(Output *output, size_t size) {
    output->size = size;
    if (output->draft) {
        require_room(output);
        errno = posix_fallocate(output->fd, 0, (off_t)size);
        require(errno == 0, output);
        output->data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, output->fd, 0);
        output->data_is_file = output->data != MAP_FAILED;
    }
    if (output->data_is_file)
        madvise(output->data, size, MADV_HUGEPAGE);
    else
        output->data = hold(size, 1);
    return output->data;
}

void write_output(Output *output, const void *data, size_t size) {
    // Opening a FIFO waits for its reader, which may be waiting for an earlier output to end.
    if (output->fd < 0)
        output->fd = open(output->path, O_WRONLY | O_TRUNC);
    require(output->fd >= 0, output);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(output->fd, (const char *)data + done, size - done);
        require(written > 0, output);
        done += (size_t)written;
    }
}

void protect_input(const char *path) {
    struct stat input;
    if (stat(path, &input) == 0)
        for (Output *output = first; output; output = output->next)
            output->replaces_input |= output->draft && is_same_file(&input, &output->old);
}

static bool exchange(const Output *output) {
    return renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->target, RENAME_EXCHANGE) == 0;
}

// While another output may yet fail, the old file is kept, if the file system can exchange names.
static bool put_in_place(Output *output) {
    output->is_exchanged = output->next && output->old.st_mode && exchange(output);
    if (!output->is_exchanged && rename(output->draft, output->target) != 0)
        return false;
    if (!output->is_exchanged)
        output->draft = NULL;
    return true;
}

static _Noreturn void take_back_and_fail(const Output *failed) {
    const char *cause = strerror(errno), *left = "";
    for (Output *output = first; output != failed; output = output->next) {
        if (!output->target)
            continue;
        bool undone = output->is_exchanged ? exchange(output)
                                           : !output->old.st_mode && unlink(output->target) == 0;
        if (!undone)
            left = text_of("%s\n  note: %s has its new contents", left, output->path);
    }
    fail_fault("cannot write %s: %s%s", failed->path, cause, left);
}

void commit_outputs(void) {
    for (Output *output = first; output; output = output->next) {
        write_output(output, output->data, output->data_is_file ? 0 : output->size);
        require(!output->replaces_input || fsync(output->fd) == 0, output);
        require(close(output->fd) == 0, output);
    }
    holding = true;
    for (Output *output = first; output; output = output->next)
        if (output->draft && !put_in_place(output))
            take_back_and_fail(output);
    drop_drafts();
    for (Output *output = first; output; output = output->next)
        output->draft = NULL;
    release_signals();
}
