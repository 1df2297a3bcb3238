#include "strategies/quota.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "strategies/affinity.h"

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* Reads up to two numbers from the first line that starts with `key`. A missing number, or a word
 * such as "max", is read as 0. */
static void read_numbers(const char *folder, const char *name, const char *key, double numbers[2])
{
    FILE *file = open_in(folder, name);
    numbers[0] = numbers[1] = 0;
    for (char line[256], *rest; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            numbers[0] = strtod(line + strlen(key), &rest);
            numbers[1] = strtod(rest, NULL);
            break;
        }
    }
    if (file)
        fclose(file);
}

/* Adds the limit of the control group in `folder` to `quota`, if that group has a limit. */
static void add_group(struct quota *quota, const char *folder, bool version_2)
{
    double limit[2], other[2];
    read_numbers(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", "", limit);
    if (!version_2 && limit[0] > 0) {
        read_numbers(folder, "cpu.cfs_period_us", "", other);
        limit[1] = other[0];
    }
    if (!(limit[0] > 0 && limit[1] > 0))
        return;
    if (quota->cpus == 0 || limit[0] / limit[1] < quota->cpus)
        quota->cpus = limit[0] / limit[1];
    read_numbers(folder, "cpu.stat", "nr_throttled ", other);
    quota->throttled += (long)other[0];
}

/* Returns whether a comma-separated list of controllers includes "cpu". */
static bool lists_cpu(const char *list)
{
    for (const char *at = list; (at = strstr(at, "cpu")); at++)
        if ((at == list || at[-1] == ',') && strchr(",\n", at[3]))
            return true;
    return false;
}

/* If this line of mountinfo mounts the hierarchy that limits CPU time, adds the limits of `group`
 * and of its ancestors to `quota`. A line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE
 * OPTIONS". ROOT is the group that appears at the mount point. In a container, the groups above it
 * cannot be seen. */
static void add_mount(struct quota *quota, const char *root, const char *line, const char *group,
                      bool version_2)
{
    char mount_root[1024], mount_point[1024], type[16], options[256], folder[PATH_MAX];
    const char *tail = strstr(line, " - ");
    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mount_root, mount_point) != 2 ||
        sscanf(tail, " - %15s %*s %255s", type, options) != 2 ||
        strcmp(type, version_2 ? "cgroup2" : "cgroup") != 0 || !(version_2 || lists_cpu(options)))
        return;
    size_t hidden = strcmp(mount_root, "/") == 0 ? 0 : strlen(mount_root);
    if (strncmp(group, mount_root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    const char *below = strcmp(group + hidden, "/") == 0 ? "" : group + hidden;
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, below) >= (int)sizeof folder)
        return;
    for (char *mounted = folder + strlen(root) + strlen(mount_point), *slash;; *slash = '\0') {
        add_group(quota, folder, version_2);
        if (!(slash = strrchr(mounted, '/')))
            break;
    }
}

struct quota quota_read(const char *root)
{
    struct quota quota = {0};
    FILE *groups = open_in(root, "proc/self/cgroup");
    /* Each line is "ID:CONTROLLERS:GROUP", and version 2 names no controllers. */
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        FILE *mounts = group && (!*controllers || lists_cpu(controllers))
                           ? open_in(root, "proc/self/mountinfo")
                           : NULL;
        for (char mount[PATH_MAX]; mounts && fgets(mount, sizeof mount, mounts);)
            add_mount(&quota, root, mount, group, !*controllers);
        if (mounts)
            fclose(mounts);
    }
    if (groups)
        fclose(groups);
    return quota;
}

int usable_cpus(void)
{
    int cpus = affinity_count(affinity_allowed());
    double limit = quota_read("").cpus;
    return limit > 0 && limit < cpus ? (int)ceil(limit) : cpus;
}
