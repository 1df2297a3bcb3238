#include "strategies/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The arguments of cgroups_visit. */
struct search {
    const char *root, *controller;
    void (*visit)(struct cgroup group, void *context);
    void *context;
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

double file_number(const char *folder, const char *file, const char *key, int position)
{
    FILE *in = open_in(folder, file);
    if (!in)
        return NAN;
    double number = NAN;
    for (char line[256]; fgets(line, sizeof line, in);) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *rest = line + strlen(key);
        for (int i = 0; i <= position; i++) {
            const char *start = rest;
            number = strtod(start, &rest);
            if (rest == start)
                number = NAN;
        }
        break;
    }
    fclose(in);
    return number;
}

/* Returns whether a comma-separated list includes the controller. */
static bool lists(const char *list, const char *controller)
{
    for (const char *at = list; (at = strstr(at, controller)); at++)
        if ((at == list || at[-1] == ',') && strchr(",\n", at[strlen(controller)]))
            return true;
    return false;
}

/* If this line of mountinfo mounts the controller's hierarchy, visits `group` and its ancestors. A
 * line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS". ROOT is the group that
 * appears at the mount point. In a container, the groups above it cannot be seen. */
static void visit_mount(const struct search *search, const char *line, const char *group,
                        bool version_2)
{
    char mount_root[1024], mount_point[1024], type[16], options[256], folder[PATH_MAX];
    const char *tail = strstr(line, " - "), *root = search->root;
    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mount_root, mount_point) != 2 ||
        sscanf(tail, " - %15s %*s %255s", type, options) != 2 ||
        strcmp(type, version_2 ? "cgroup2" : "cgroup") != 0 ||
        !(version_2 || lists(options, search->controller)))
        return;
    size_t hidden = strcmp(mount_root, "/") == 0 ? 0 : strlen(mount_root);
    if (strncmp(group, mount_root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    const char *below = strcmp(group + hidden, "/") == 0 ? "" : group + hidden;
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, below) >= (int)sizeof folder)
        return;
    for (char *mounted = folder + strlen(root) + strlen(mount_point), *slash;; *slash = '\0') {
        search->visit((struct cgroup){.folder = folder, .version_2 = version_2}, search->context);
        if (!(slash = strrchr(mounted, '/')))
            break;
    }
}

void cgroups_visit(const char *root, const char *controller,
                   void (*visit)(struct cgroup group, void *context), void *context)
{
    const struct search search = {
        .root = root, .controller = controller, .visit = visit, .context = context};
    FILE *groups = open_in(root, "proc/self/cgroup");
    /* Each line is "ID:CONTROLLERS:GROUP", and version 2 names no controllers. */
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        FILE *mounts = group && (!*controllers || lists(controllers, controller))
                           ? open_in(root, "proc/self/mountinfo")
                           : NULL;
        for (char mount[PATH_MAX]; mounts && fgets(mount, sizeof mount, mounts);)
            visit_mount(&search, mount, group, !*controllers);
        if (mounts)
            fclose(mounts);
    }
    if (groups)
        fclose(groups);
}
