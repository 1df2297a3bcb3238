#include "grader/resource_limits.h"

#include <errno.h>
#include <fts.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"

#define MAX_PROCESSES 512
#define MAX_MEMORY_MB 1024
#define MAX_DISK_MB 128

/* Every file counts as at least one block, so the limit on disk space also limits their number. */
enum { MB = 1 << 20, BLOCK_BYTES = 4096 };

#define LIMIT_OF(number, unit) "the sandbox's limit of " G_STRINGIFY(number) " " unit

const char TIME_LIMIT[] = "its time limit";
const char DISK_LIMIT[] = LIMIT_OF(MAX_DISK_MB, "MB of disk space");

struct usage {
    int64_t threads, memory_bytes, disk_bytes;
    double cpu_seconds;
    bool is_awake; /* whether a thread runs, or waits only for a CPU or a disk */
};

void limits_prepare(void)
{
    /* One file cannot grow far past the limit between two checks. */
    rlim_t file_bytes = (rlim_t)MAX_DISK_MB * MB + 1;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = file_bytes, .rlim_max = file_bytes});
    /* The limit on memory takes the place of one on address space, as far as the user's rights
     * allow, so that sanitizers can start. */
    struct rlimit space = {.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
    if (setrlimit(RLIMIT_AS, &space) != 0 && getrlimit(RLIMIT_AS, &space) == 0) {
        space.rlim_cur = space.rlim_max;
        setrlimit(RLIMIT_AS, &space);
    }
}

/* Returns the fields of the stat file in a folder of /proc that follow the name. The first is the
 * state. There are none if the process has gone. */
static GStrv read_stat(const char *folder)
{
    g_autofree char *text = NULL;
    g_file_get_contents(phrase("%s/stat", folder).text, &text, NULL, NULL);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    return g_strsplit(name_end ? name_end + strlen(") ") : "", " ", 0);
}

/* Adds what one process uses. Its memory and files are read from its last thread, because the first
 * shows none once it has called pthread_exit. */
static void add_process(struct usage *usage, pid_t pid)
{
    g_autoptr(GDir) threads = g_dir_open(phrase("/proc/%d/task", pid).text, 0, NULL);
    struct phrase thread = phrase("/proc/%d", pid);
    /* These fields hold the user and system time of the process, and of its ended children. */
    enum { FIRST_TIME = 11, LAST_TIME = 14 };
    g_auto(GStrv) fields = read_stat(thread.text);
    for (guint i = FIRST_TIME; i <= LAST_TIME && i < g_strv_length(fields); i++)
        usage->cpu_seconds += strtod(fields[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    for (const char *id; threads && (id = g_dir_read_name(threads)); usage->threads++) {
        thread = phrase("/proc/%d/task/%s", pid, id);
        g_auto(GStrv) state = usage->is_awake ? NULL : read_stat(thread.text);
        usage->is_awake |= state && *state && strchr("RD", **state);
    }

    g_autofree char *pages = NULL; /* The second number is that of the resident pages. */
    if (g_file_get_contents(phrase("%s/statm", thread.text).text, &pages, NULL, NULL))
        usage->memory_bytes += strtoll(pages + strcspn(pages, " "), NULL, 10) * getpagesize();

    g_autoptr(GDir) files = g_dir_open(phrase("%s/fd", thread.text).text, 0, NULL);
    struct stat file;
    for (const char *number; files && (number = g_dir_read_name(files));)
        if (stat(phrase("%s/fd/%s", thread.text, number).text, &file) == 0 && file.st_nlink == 0)
            usage->disk_bytes += file.st_size;
}

/* Adds the files under the current folder. A folder that cannot be read could hide any amount, and
 * so counts as too much. */
static void add_files(struct usage *usage)
{
    const int64_t most = (int64_t)MAX_DISK_MB * MB;
    FTS *walk = fts_open((char *[]){(char[]){"."}, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk)) && usage->disk_bytes <= most;) {
        if (entry->fts_errno == EACCES || entry->fts_errno == ENAMETOOLONG)
            usage->disk_bytes += most;
        else if (entry->fts_errno == 0 && entry->fts_info != FTS_DP)
            usage->disk_bytes += MAX(entry->fts_statp->st_size, BLOCK_BYTES);
    }
    if (walk)
        fts_close(walk);
}

const char *limit_exceeded(void *context, pid_t group, long peak_kb)
{
    struct meter *meter = context;
    struct usage usage = {0};
    g_autoptr(GDir) processes = group ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 0 && getpgid(pid) == group)
            add_process(&usage, pid);
        if (usage.threads > MAX_PROCESSES && !meter->only_time)
            return LIMIT_OF(MAX_PROCESSES, "processes and threads");
    }
    meter->checks++;
    meter->sleeping_checks += !usage.is_awake;
    double interval = COMMAND_CHECK_MS / 1e3;
    double seconds =
        MIN(meter->checks * interval, usage.cpu_seconds + meter->sleeping_checks * interval);
    if (group && meter->seconds > 0 && seconds > meter->seconds)
        return TIME_LIMIT;
    if (meter->only_time)
        return NULL;
    if (MAX(usage.memory_bytes, (int64_t)peak_kb * 1024) > (int64_t)MAX_MEMORY_MB * MB)
        return LIMIT_OF(MAX_MEMORY_MB, "MB of memory");
    add_files(&usage);
    return usage.disk_bytes > (int64_t)MAX_DISK_MB * MB ? DISK_LIMIT : NULL;
}
