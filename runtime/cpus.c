// Counts the CPUs that a call may use, from the environment, the affinity mask and cgroup quotas.
#include "nest.h"
#include "threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Reads the first two numbers of a file. Each is 0 if it is not there, as after "max".
static void read_numbers(const char *root, const char *group, const char *name,
                         int64_t numbers[2]) {
    char *path, text[64] = "", *rest;
    if (asprintf(&path, "%s%s/%s", root, group, name) >= 0) {
        FILE *file = fopen(path, "re");
        free(path);
        if (file) {
            text[fread(text, 1, sizeof text - 1, file)] = '\0';
            fclose(file);
        }
    }
    numbers[0] = strtoll(text, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

// The tightest quota of a group and its ancestors. A container sees only the upper part of the
// path.
static int64_t tightest_quota(const char *root, char *group, bool version_2) {
    int64_t cpus = MAX_THREADS;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        int64_t numbers[3]; // the quota, then its period
        read_numbers(root, group, version_2 ? "cpu.max" : "cpu.cfs_quota_us", numbers);
        if (!version_2)
            read_numbers(root, group, "cpu.cfs_period_us", numbers + 1);
        if (numbers[0] > 0 && numbers[1] > 0)
            cpus = smaller(cpus, (numbers[0] - 1) / numbers[1] + 1);
    }
    return cpus;
}

static bool lists_cpu(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

int ew_rt_cgroup_cpus(const char *membership, const char *root) {
    int64_t cpus = MAX_THREADS;
    FILE *file = fopen(membership, "re");
    if (!file)
        return (int)cpus;
    char *line = NULL, *version_1_root;
    // Each line is "id:controllers:group", and version 2 lists no controllers.
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group && !*controllers) {
            cpus = smaller(cpus, tightest_quota(root, group, true));
        } else if (group && lists_cpu(controllers) &&
                   asprintf(&version_1_root, "%s/cpu", root) >= 0) {
            cpus = smaller(cpus, tightest_quota(version_1_root, group, false));
            free(version_1_root);
        }
    }
    free(line);
    fclose(file);
    return (int)cpus;
}

static int usable_cpus(void) {
    static atomic_int quota; // read once; the affinity is cheap to ask for, and hosts change it
    if (quota == 0)
        quota = ew_rt_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    cpu_set_t allowed[8]; // 8,192 CPUs, the most that Linux can be built for
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (int)smaller(CPU_COUNT_S(sizeof allowed, allowed), quota);
}

int ew_rt_thread_limit(int wanted) {
    int64_t limit = wanted;
    const char *setting = limit > 0 ? NULL : getenv("EW_THREADS");
    if (setting)
        limit = strtoll(setting, NULL, 10);
    return limit > 0 ? (int)smaller(limit, MAX_THREADS) : usable_cpus();
}
