// One kernel compiled for every target that can run here: in this process, or under qemu-user.
#include "build.h"
#include "runner.h"
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void give_up(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

static void must(bool succeeded, const char *what) {
    if (!succeeded)
        give_up(what, "failed");
}

// Starts a program with these descriptors as its standard input and output.
static pid_t start(char *const *command, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    must(posix_spawn(&child, command[0], &actions, NULL, command, environ) == 0, command[0]);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

// The socket to the runner, which starts at the first call and ends when this program does.
static int emulator(void) {
    static int ends[2] = {-1, -1};
    if (ends[0] < 0) {
        must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "socketpair");
        start((char *[]){EMULATOR, "-L", EMULATED_ROOT, RUNNER, NULL}, ends[1], ends[1]);
        close(ends[1]);
    }
    return ends[0];
}

static void tell(const void *data, size_t size) {
    must(send(emulator(), data, size, MSG_NOSIGNAL) == (ssize_t)size, "writing to the emulator");
}

static void hear(void *data, size_t size) {
    must(recv(emulator(), data, size, MSG_WAITALL) == (ssize_t)size, "the emulated kernel");
}

// Links the kernel into a shared object, which the runner loads.
static int emulate(const ew_module *module, const char *name, Type type) {
    ew_buffer object, header;
    ew_error error;
    ew_build_item item = {module, name, type_name(type)};
    if (ew_build(&item, 1, "test_", "aarch64", &object, &header, &error))
        give_up(name, error.message);
    int file = memfd_create("object", MFD_CLOEXEC), status = 1;
    must(write(file, object.data, object.size) == (ssize_t)object.size, "writing an object");
    free(object.data);
    free(header.data);

    static int count;
    Order order = {.kernel = count++};
    snprintf(order.library, sizeof order.library, "%s-%d-%d.so", RUNNER, getpid(), order.kernel);
    snprintf(order.symbol, sizeof order.symbol, "test_%s_%s_kernel", name, type_name(type));
    char *link[] = {CROSS_LINKER, "-shared", "/dev/stdin", "-o", order.library, NULL};
    waitpid(start(link, file, STDOUT_FILENO), &status, 0);
    close(file);
    must(status == 0, CROSS_LINKER);
    tell(&order, sizeof order);
    hear(&status, sizeof status);
    unlink(order.library);
    return order.kernel;
}

static bool is_wanted(const char *target, const char *only) {
    return !only || strstr(only, target);
}

int open_builds(Build builds[MAX_TARGETS], const ew_module *module, const char *name, Type type,
                const char *only) {
#ifdef __x86_64__
    const char *levels[] = {"x86-64-v3", __builtin_cpu_supports("avx512vl") ? "x86-64-v4" : NULL};
#else
    const char *levels[] = {"native", NULL};
#endif
    int count = 0;
    for (int i = 0; i < 2; i++) {
        if (!levels[i] || !is_wanted(levels[i], only))
            continue;
        ew_error error;
        ew_compile_options options = {.types = type_name(type), .target = levels[i]};
        builds[count] = (Build){.target = levels[i]};
        if (ew_compile(module, name, &options, &builds[count++].kernel, &error))
            give_up(name, error.message);
    }
    if (*RUNNER && is_wanted("aarch64", only))
        builds[count++] = (Build){.target = "aarch64", .emulated = emulate(module, name, type)};
    if (count == 0)
        give_up(name, "none of the targets asked for can run here");
    return count;
}

void close_builds(Build *builds, int count) {
    for (int i = 0; i < count; i++)
        ew_kernel_free(builds[i].kernel);
}

void run_build(const Build *build, const Batch *batch, void *results) {
    int64_t length = batch->length;
    Type carrier = ew_param_dtype(batch->type);
    uint64_t param = bits_of_real(carrier, batch->param);
    ew_view views[MAX_ARITY + 1];
    int count = 0;
    for (; count < batch->input_count; count++)
        views[count] = (ew_view){(void *)batch->inputs[count], batch->type, 1, &length, NULL};
    if (batch->has_param)
        views[count++] = (ew_view){.data = &param, .dtype = carrier};
    views[count++] = (ew_view){results, batch->result, 1, &length, NULL};

    if (build->kernel) {
        ew_error error;
        if (ew_call(build->kernel, views, count, &(ew_call_options){.threads = 1}, &error))
            give_up(build->target, error.message);
        return;
    }
    Order order = {.kernel = build->emulated, .operand_count = count, .length = length};
    for (int i = 0; i < count; i++)
        order.sizes[i] = ew_dtype_size(views[i].dtype) * (views[i].rank ? length : 1);
    tell(&order, sizeof order);
    for (int i = 0; i < count - 1; i++)
        tell(views[i].data, order.sizes[i]);
    hear(results, order.sizes[count - 1]);
}
