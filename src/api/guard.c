// Makes fork and exit wait for the threads that are in LLVM. A fork would leave LLVM's locks held
// in the child, and exit destroys its static objects.
#include "api/guard.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// Threads in LLVM share it. A waiting fork or exit goes ahead of newcomers.
#define UNLOCKED PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t lock = UNLOCKED;
static bool exiting;

static void lock_out(void) {
    pthread_rwlock_wrlock(&lock);
}

static void unlock(void) {
    pthread_rwlock_unlock(&lock);
}

// Unlocking would hand the lock to waiting threads that the child does not have.
static void reset(void) {
    lock = (pthread_rwlock_t)UNLOCKED;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_out, unlock, reset);
}

static void note_exit(void) {
    lock_out();
    exiting = true;
    unlock();
}

// Exit handlers run newest first, and LLVM adds its own as it first needs each object. So ours is
// added again, ever more seldom.
static void watch_exit(void) {
    static atomic_size_t uses;
    size_t count = ++uses;
    if ((count & (count - 1)) == 0)
        atexit(note_exit);
}

typedef struct {
    Work *work;
    void *closure;
    Backend **backend;
    Arena *keep;
} Job;

// The lock is held by the compiler's thread, which runs no signal handler that could fork or exit.
static void run_locked(Context *context, void *closure) {
    const Job *job = closure;
    pthread_rwlock_rdlock(&lock);
    if (exiting)
        report(&context->error, EW_ERROR_USAGE, "cannot compile, as the process is exiting");
    else
        run_here(job->work, job->closure, job->keep, &context->error);
    close_backend(*job->backend);
    if (*job->backend)
        watch_exit();
    unlock();
}

ew_status run_with_backend(Work *work, void *closure, Backend **backend, Arena *keep,
                           ew_error *error) {
    return run_guarded(run_locked, &(Job){work, closure, backend, keep}, NULL, error);
}

void free_jit(Jit *jit) {
    pthread_rwlock_rdlock(&lock);
    unload_jit(jit);
    unlock();
}
