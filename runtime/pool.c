// A pool of threads that start at first need, sleep when idle, and serve one call at a time.
#include "threads.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    IDLE_POLL_NS = 5000,    // a call that follows at once finds the workers awake
    FINISH_POLL_NS = 20000, // a worker's last block often ends sooner than a sleeper wakes
};

static struct {
    atomic_bool busy; // whoever sets this owns the other fields
    sem_t tickets;    // each lets a worker run the task once
    sem_t finished;
    void (*task)(void *closure, int i); // NULL tells workers to exit
    void *closure;
    atomic_int joined;
    int size;
    pthread_t workers[MAX_THREADS];
} pool;

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void await(sem_t *semaphore, int poll_ns) {
    for (int64_t end = now_ns() + poll_ns; now_ns() < end;)
        if (sem_trywait(semaphore) == 0)
            return;
    while (sem_wait(semaphore) != 0) {
        // A signal handler ran.
    }
}

static void *work(void *unused) {
    pthread_setname_np(pthread_self(), "ew");
    for (;;) {
        await(&pool.tickets, IDLE_POLL_NS);
        if (!pool.task)
            return unused;
        pool.task(pool.closure, ++pool.joined);
        sem_post(&pool.finished);
    }
}

// Also runs in the child of a fork, which has none of the parent's other threads.
static void reset(void) {
    pool.size = 0;
    sem_init(&pool.tickets, 0, 0);
    sem_init(&pool.finished, 0, 0);
    pool.busy = false;
}

static void set_up(void) {
    reset();
    pool.busy = pthread_atfork(NULL, NULL, reset) != 0; // a pool that is not safe is never used
}

// Starts as many of the missing workers as the system allows. The host's signals never go to them,
// except those that their own faults raise, as when a mapped file is cut short.
static void grow(int size) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    while (pool.size < size && pthread_create(&pool.workers[pool.size], NULL, work, NULL) == 0)
        pool.size++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ew_rt_share(int count, void (*task)(void *closure, int i), void *closure) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    if (atomic_exchange(&pool.busy, true)) {
        task(closure, 0);
        return;
    }
    int cancel_state; // the workers use the caller's stack until they finish
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (pool.size < count - 1)
        grow(count - 1);
    pool.task = task;
    pool.closure = closure;
    pool.joined = 0;
    int helpers = pool.size < count - 1 ? pool.size : count - 1;
    for (int i = 0; i < helpers; i++)
        sem_post(&pool.tickets);
    task(closure, 0);
    while (helpers > 0 && sem_trywait(&pool.tickets) == 0)
        helpers--;
    for (; helpers > 0; helpers--)
        await(&pool.finished, FINISH_POLL_NS);
    pool.busy = false;
    pthread_setcancelstate(cancel_state, NULL);
}

// No worker may outlive this code, which dlclose unmaps. Later calls find the pool busy.
__attribute__((destructor)) static void shut_down(void) {
    if (atomic_exchange(&pool.busy, true))
        return;
    pool.task = NULL;
    for (int i = 0; i < pool.size; i++)
        sem_post(&pool.tickets);
    for (int i = 0; i < pool.size; i++)
        pthread_join(pool.workers[i], NULL);
}
