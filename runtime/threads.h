// The runtime's own threads, and how many of them to use.
#ifndef EW_THREADS_H
#define EW_THREADS_H

enum { MAX_THREADS = 256 };

// `wanted` if that is positive, else EW_THREADS, else the CPUs that the calling thread may use.
int ew_rt_thread_limit(int wanted);

// The CPUs' worth of time that the process's cgroups allow, rounded up, or MAX_THREADS if they set
// no limit. `membership` is /proc/self/cgroup and `root` is /sys/fs/cgroup.
int ew_rt_cgroup_cpus(const char *membership, const char *root);

// Runs task(closure, 0), and beside it, on threads that are free in time, the task for some of
// 1 to count - 1. So any one of them must be able to do all the work. Returns when all have ended.
void ew_rt_share(int count, void (*task)(void *closure, int i), void *closure);

#endif
