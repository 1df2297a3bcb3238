/* Landlock decides which files a program can open, and keeps it from tracing other processes or
 * reading their memory. A seccomp filter (syscall_filter.h) refuses what Landlock does not cover.
 * Neither needs a privilege or a namespace, so both work in a container. */
#include "grader/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <linux/close_range.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "grader/resource_limits.h"
#include "grader/syscall_filter.h"
#include "support/program.h"

/* After a program has exited, the processes that it started have this long to end too. */
static const double GRACE_SECONDS = 0.25;

/* A time limit leaves out the waiting for a CPU or a disk. With that, a run may be this much
 * longer. */
static const double MAX_SLOWDOWN = 30;

/* Older kernel headers lack these parts of Landlock, which came in its versions 2, 3 and 6. */
enum {
    ACCESS_REFER = 1 << 13,
    ACCESS_TRUNCATE = 1 << 14,
    SCOPE_SIGNAL = 1 << 1,
    VERSION_WITH_SCOPES = 6
};
struct ruleset_attributes {
    uint64_t handled_files, handled_network, scoped;
};

enum {
    READ_FILE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    READ_FOLDER = READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
};

/* These shell patterns say what counts as the system. Root owns the secrets in /etc, so only the
 * files that runtimes need are taken from there. /usr/src and /opt may hold a teacher's work. */
static const char *const SYSTEM_FILES[] = {
    "{,/usr,/usr/local}/{bin,sbin,lib,lib32,lib64,libexec,include,share,*-linux-gnu*}",
    "/etc/{ld.so.*,passwd,group,nsswitch.conf,localtime,timezone,locale.*,os-release}",
    "/etc/{java*,python*,perl,php*,mono,clang,crypto-policies,ssl/openssl.cnf}",
    "/{proc,nix/store,sys/devices/system,sys/fs/cgroup,sys/kernel/mm,dev/zero,dev/*random}",
};

/* This pattern matches the software in an installation of the user's own, such as a JDK, a virtual
 * environment, conda or pyenv. It leaves out the rest, since the folder may be the user's home. */
static const char INSTALLED_FILES[] =
    "{bin,sbin,lib,lib64,libexec,include,*-linux-gnu*,conf/security,conf/*.properties,pyvenv.cfg,"
    "shims,version,versions,plugins,pyenv.d}";

static void add_matches(GPtrArray *paths, const char *pattern)
{
    glob_t matches = {0};
    glob(pattern, GLOB_BRACE, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(matches.gl_pathv[i]));
    globfree(&matches);
}

/* If `folder` holds the commands of an installation outside the system, adds its software. */
static void add_installation(GPtrArray *paths, const char *folder)
{
    if (!g_utf8_validate(folder, -1, NULL) ||
        !g_regex_match_simple("^(?!/usr/bin|/bin)/.*/(bin|shims)/?$", folder, 0, 0))
        return;
    g_autofree char *escaped = g_regex_escape_string(folder, -1);
    g_autofree char *pattern = g_strdup_printf("%s/../%s", escaped, INSTALLED_FILES);
    add_matches(paths, pattern);
}

/* Adds the installation to which a program belongs. A folder of programs that has no `lib` beside
 * it is none, and may well hold the programs of other students. */
static void add_installation_of(GPtrArray *paths, const char *program)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *libraries = g_build_filename(folder, "..", "lib", NULL);
    if (g_file_test(libraries, G_FILE_TEST_IS_DIR))
        add_installation(paths, folder);
}

static int sandbox_fail(int error)
{
    return fail(EXIT_USAGE,
                "this kernel cannot confine a program, which takes Landlock (Linux 5.13) and "
                "seccomp: %s. --no-sandbox runs it with all your rights",
                g_strerror(error));
}

int sandbox_open(struct sandbox *sandbox, const struct text_list *allowed)
{
    *sandbox = (struct sandbox){.readable = g_ptr_array_new_with_free_func(g_free)};
    for (int i = 0; i < allowed->count; i++) {
        char *path = realpath(allowed->values[i], NULL);
        if (!path)
            return fail(EXIT_USAGE, "--allow %s: %s", allowed->values[i], g_strerror(errno));
        g_ptr_array_add(sandbox->readable, path);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SYSTEM_FILES); i++)
        add_matches(sandbox->readable, SYSTEM_FILES[i]);
    g_auto(GStrv) folders = g_strsplit(getenv("PATH") ? getenv("PATH") : "", ":", 0);
    for (char **folder = folders; *folder; folder++)
        add_installation(sandbox->readable, *folder);

    sandbox->landlock_version =
        (int)syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    int error = sandbox->landlock_version < 0 ? errno : syscall_filter_compile(&sandbox->filter);
    if (!error && sandbox->landlock_version < VERSION_WITH_SCOPES)
        error = syscall_filter_guard_signals();
    return error ? sandbox_fail(error) : 0;
}

/* Grants rights to a path and to all that is under it. Returns false if that fails, as it does when
 * the path is missing, or when a file is given the rights of a folder. */
static bool grant(int ruleset, const char *path, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {.allowed_access = rights,
                                              .parent_fd = open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return false;
    long status = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
    return status == 0;
}

static void grant_reading(int ruleset, const GPtrArray *paths)
{
    for (guint i = 0; paths && i < paths->len; i++)
        if (!grant(ruleset, paths->pdata[i], READ_FOLDER))
            grant(ruleset, paths->pdata[i], READ_FILE);
}

static bool restrict_files(const struct sandbox *sandbox, const char *program,
                           const GPtrArray *readable)
{
    int version = sandbox->landlock_version;
    uint64_t all_rights = (ACCESS_REFER - 1) | (version >= 2 ? ACCESS_REFER : 0) |
                          (version >= 3 ? ACCESS_TRUNCATE : 0);
    struct ruleset_attributes attributes = {
        .handled_files = all_rights, .scoped = version >= VERSION_WITH_SCOPES ? SCOPE_SIGNAL : 0};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0 || !grant(ruleset, ".", all_rights))
        return false;
    grant(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE);
    grant(ruleset, program, READ_FILE);

    g_autoptr(GPtrArray) installed = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *target = realpath(program, NULL);
    add_installation_of(installed, program);
    if (target)
        add_installation_of(installed, target);
    grant_reading(ruleset, installed);
    grant_reading(ruleset, sandbox->readable);
    grant_reading(ruleset, readable);
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

/* Drops all of root's capabilities but the one that lets it read another user's submission.
 * Landlock overrules that one. */
static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, held);
    uint32_t kept = held[0].effective & 1U << CAP_DAC_OVERRIDE;
    struct __user_cap_data_struct wanted[_LINUX_CAPABILITY_U32S_3] = {
        {.effective = kept, .permitted = kept}};
    return syscall(SYS_capset, &header, wanted) == 0;
}

struct confinement {
    struct meter meter; /* This comes first, since limit_exceeded gets the same context. */
    const struct sandbox *sandbox;
    const struct launch *launch;
};

/* Runs in the new process, which is about to execute the file `program`, and confines it for good.
 * Returns 0 or an errno value. */
static int confine(void *context, const char *program)
{
    const struct sandbox *sandbox = ((struct confinement *)context)->sandbox;
    const struct launch *launch = ((struct confinement *)context)->launch;
    g_setenv("TMPDIR", launch->folder, true);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* The program gets none of the user's descriptors, but only those that `prepare` passes on. */
    if (sandbox->readable && syscall(SYS_close_range, 3, ~0U, CLOSE_RANGE_CLOEXEC) != 0)
        return errno;
    if (launch->prepare)
        launch->prepare(launch->context);
    if (sandbox->readable || launch->always_limited)
        limits_prepare();
    if (!sandbox->readable)
        return 0;
    bool confined = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                    restrict_files(sandbox, program, launch->readable) && drop_capabilities() &&
                    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &sandbox->filter) == 0;
    return confined ? 0 : errno;
}

int sandbox_run(struct sandbox *sandbox, const struct launch *launch, struct process_result *result)
{
    struct capture *output = &sandbox->output;
    *output =
        (struct capture){.limit = MAX_OUTPUT_BYTES, .stops_child = true, .text = output->text};
    struct command_result ended = command_run(&(struct command){
        .argv = launch->argv,
        .folder = launch->folder,
        .input = launch->input,
        .child = {.hang_timeout_s = MAX_SLOWDOWN * launch->seconds,
                  .output = output,
                  .errors = output},
        .prepare = confine,
        .check = limit_exceeded,
        .context = &(struct confinement){.meter = {.seconds = launch->seconds,
                                                   .only_time = !sandbox->readable &&
                                                                !launch->always_limited},
                                         .sandbox = sandbox,
                                         .launch = launch},
        .grace_s = GRACE_SECONDS});
    /* The kernel ends a program that asks for too large a file at one go. */
    if (ended.child.end == CHILD_CRASHED && ended.child.status == SIGXFSZ)
        ended = (struct command_result){.child.end = CHILD_OVER_LIMIT, .limit = DISK_LIMIT};
    if (ended.limit == TIME_LIMIT)
        ended = (struct command_result){.child.end = CHILD_HUNG};
    for (size_t i = 0; i < output->text->len; i++)
        if (!output->text->str[i])
            output->text->str[i] = ' ';
    *result = (struct process_result){.end = ended.child.end,
                                      .code = ended.child.status,
                                      .limit = ended.limit,
                                      .ns = ended.ns,
                                      .output = output->text->str};
    const char *name = launch->argv[0];
    if (result->end == CHILD_NOT_PREPARED)
        return sandbox_fail(result->code);
    if (result->end == CHILD_NOT_STARTED)
        return fail(result->code == EAGAIN || result->code == ENOMEM ? EXIT_UNFINISHED : EXIT_USAGE,
                    "cannot run %s: %s%s", name, g_strerror(result->code),
                    strchr(name, '/') ? "" : "; a program in this folder needs ./ before it");
    return result->end == CHILD_INTERRUPTED ? EXIT_UNFINISHED : 0;
}
