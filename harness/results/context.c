#include "harness/results/context.h"

#include <glib.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/workload.h"
#include "strategies/cpus.h"
#include "strategies/registry.h"
#include "support/inspect.h"
#include "support/program.h"

/* The Makefile defines these two for this file alone, so that a new commit rebuilds nothing else.
 */
#ifndef COMMIT
#define COMMIT ""
#define BUILD_FLAGS ""
#endif

#ifdef __clang__
#define COMPILER                                                                                   \
    phrase("clang %d.%d.%d", __clang_major__, __clang_minor__, __clang_patchlevel__).text
#else
#define COMPILER "gcc " __VERSION__
#endif

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

json_t *file_hash(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return !file ? json_null()
                 : json_sprintf("%016" PRIx64,
                                hash_bytes(HASH_START, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file)));
}

/* Reads a setting from a file such as /proc/cpuinfo: the text after the colon, on the first line
 * that starts with `key`. An empty key gives the whole first line. Returns JSON's null if the
 * setting is not there. */
static json_t *read_setting(const char *path, const char *key)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    for (char *unread = text, *line; (line = strsep(&unread, "\n"));) {
        const char *rest = *key ? line + strcspn(line, ":") : line;
        if (g_str_has_prefix(line, key))
            return json_of_text(rest + strspn(rest, ": "));
    }
    return json_null();
}

/* Returns the number under `key`, or -1 if there is none. */
static long read_number(const char *path, const char *key)
{
    json_auto_t *text = read_setting(path, key);
    return json_is_string(text) ? strtol(json_string_value(text), NULL, 0) : -1;
}

/* A 64-bit Arm processor has no name in /proc/cpuinfo, but only a number for its maker and one for
 * its design. The table names the common ones, and the numbers tell the others apart. */
static json_t *arm_processor_name(long maker, long part, const char *architecture)
{
    enum { ANY_PART = -1 };
    static const struct {
        long maker, part;
        const char *name;
    } known[] = {{0x41, 0xd03, "Arm Cortex-A53"},  {0x41, 0xd08, "Arm Cortex-A72"},
                 {0x41, 0xd0b, "Arm Cortex-A76"},  {0x41, 0xd0c, "Arm Neoverse N1"},
                 {0x41, 0xd40, "Arm Neoverse V1"}, {0x41, 0xd49, "Arm Neoverse N2"},
                 {0x41, 0xd4f, "Arm Neoverse V2"}, {0x41, ANY_PART, "Arm"},
                 {0x46, ANY_PART, "Fujitsu"},      {0x48, ANY_PART, "HiSilicon"},
                 {0x4e, ANY_PART, "NVIDIA"},       {0x51, ANY_PART, "Qualcomm"},
                 {0x61, ANY_PART, "Apple"},        {0xc0, ANY_PART, "Ampere"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].maker == maker && known[i].part == part)
            return json_string(known[i].name);
        if (known[i].maker == maker && known[i].part == ANY_PART)
            return json_sprintf("%s %s, part 0x%03lx", known[i].name, architecture, part);
    }
    return json_sprintf("%s, implementer 0x%02lx, part 0x%03lx", architecture, maker, part);
}

json_t *processor_name(const char *cpuinfo, const char *architecture)
{
    /* These are the keys of x86, POWER and RISC-V. */
    static const char *const keys[] = {"model name", "cpu\t", "uarch"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        json_t *name = read_setting(cpuinfo, keys[i]);
        if (json_is_string(name))
            return name;
    }
    long maker = read_number(cpuinfo, "CPU implementer"), part = read_number(cpuinfo, "CPU part");
    return maker < 0 || part < 0 ? json_of_text(architecture)
                                 : arm_processor_name(maker, part, architecture);
}

static void add_machine(json_t *context)
{
    json_t *allowed = json_array();
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (affinity_has(affinity_allowed(), cpu))
            json_array_append_new(allowed, json_integer(cpu));
    int first_cpu = (int)json_integer_value(json_array_get(allowed, 0));
    struct placement placement = {0};
    json_t *topology = placement_load(&placement, PIN_COMPACT) != 0
                           ? json_null()
                           : json_pack("{si si si si sb}", "packages", placement.packages,
                                       "numa_nodes", placement.numa_nodes, "cores", placement.cores,
                                       "cpus", placement.cpu_count, "real", placement.real);
    struct utsname system = {0};
    uname(&system);
    g_autofree char *path =
        g_strdup_printf("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", first_cpu);
    json_t *governor = read_setting(path, "");
    bool scales =
        json_is_string(governor) && strcmp(json_string_value(governor), "performance") != 0;
    double load[3], quota = quota_read("").cpus;
    json_object_set_new(context, "cpu_quota", quota > 0 ? json_real(quota) : json_null());
    json_object_update_new(
        context,
        json_pack("{so si so so so so sb so}", "cpu",
                  processor_name("/proc/cpuinfo", system.machine), "num_cpus",
                  (int)json_array_size(allowed), "allowed_cpus", allowed, "topology", topology,
                  "kernel", json_sprintf("%s %s", system.sysname, system.release), "governor",
                  governor, "cpu_scaling_enabled", scales, "load_avg",
                  getloadavg(load, 3) == 3 ? json_pack("[fff]", load[0], load[1], load[2])
                                           : json_array()));
}

/* Returns the environment variables that an OpenMP runtime reads. */
static json_t *openmp_settings(void)
{
    json_t *settings = json_object();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "OMP_") || g_str_has_prefix(*name, "GOMP_") ||
            g_str_has_prefix(*name, "KMP_"))
            json_object_set_new(settings, *name, json_of_text(getenv(*name)));
    return settings;
}

/* This runs in a child process, so that the OpenMP runtime is never loaded into the parent. */
static int name_runtime(void *name)
{
    snprintf(name, NAME_MAX, "%s", openmp_runtime());
    return 0;
}

json_t *context_capture(const struct schema *schema)
{
#ifdef __OPTIMIZE__
    bool optimised = !strstr(BUILD_FLAGS, "-fsanitize") && !strstr(BUILD_FLAGS, "-Og");
#else
    bool optimised = false;
#endif
    char runtime[NAME_MAX] = "unknown";
    plugin_inspect((struct inspection){.function = name_runtime,
                                       .data = runtime,
                                       .size = sizeof runtime,
                                       .action = "loading",
                                       .subject = "the OpenMP runtime",
                                       .timeout = LOAD_TIMEOUT_S});
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S+00:00");
    json_t *context = json_pack(
        "{si si ss ss ss so ss so ss ss so}", "format_version", FORMAT_VERSION,
        "json_schema_version", 1, "version", VERSION, "date", date, "commit",
        *COMMIT ? COMMIT : "unknown", "build", file_hash("/proc/self/exe"), "compiler", COMPILER,
        "flags", json_of_text(BUILD_FLAGS), "library_build_type", optimised ? "release" : "debug",
        "openmp_runtime", runtime, "openmp_settings", openmp_settings());
    schema->describe(context);
    add_machine(context);
    return context;
}

void context_add_plugin(json_t *context, const char *name, const char *file)
{
    json_t *hashes = json_object_in(context, "plugins");
    /* The CSV files escape the name in the same way. */
    g_autofree char *safe = text_format("%s", name);
    if (strchr(name, '/') && !json_object_get(hashes, safe))
        json_object_set_new(hashes, safe, file_hash(file));
}

/* Returns whether both contexts have the same value under each of `keys`, which ends with NULL. */
static bool agree(const json_t *a, const json_t *b, const char *const *keys)
{
    for (; *keys; keys++)
        if (!json_equal(json_object_get(a, *keys), json_object_get(b, *keys)))
            return false;
    return true;
}

bool context_same_machine(const json_t *a, const json_t *b)
{
    return context_usable_cpus(a) == context_usable_cpus(b) &&
           agree(a, b,
                 (const char *const[]){"cpu", "num_cpus", "allowed_cpus", "topology", "kernel",
                                       NULL});
}

bool context_same_build(const json_t *a, const json_t *b)
{
    return context_same_machine(a, b) &&
           agree(a, b, (const char *const[]){"build", "commit", "compiler", "flags", NULL});
}

const char *context_text(const json_t *context, const char *key)
{
    const char *text = json_string_value(json_object_get(context, key));
    return text ? text : "unknown";
}

int context_cpus(const json_t *context)
{
    json_int_t cpus = json_integer_value(json_object_get(context, "num_cpus"));
    return cpus >= 1 && cpus <= MAX_CPUS ? (int)cpus : 1;
}

double context_quota(const json_t *context)
{
    return json_number_value(json_object_get(context, "cpu_quota"));
}

double context_usable_cpus(const json_t *context)
{
    double quota = context_quota(context);
    return fmin(context_cpus(context), quota > 0 ? fmax(quota, 1) : INFINITY);
}

double context_usable_cores(const json_t *context)
{
    double cores =
        json_number_value(json_object_get(json_object_get(context, "topology"), "cores"));
    return fmin(context_usable_cpus(context), cores >= 1 ? cores : INFINITY);
}

/* Returns whether the contexts in the array `all` differ under `key`. */
static bool varies(const json_t *all, const char *key)
{
    for (size_t i = 1; i < json_array_size(all); i++) {
        const json_t *first = json_object_get(json_array_get(all, 0), key),
                     *each = json_object_get(json_array_get(all, i), key);
        if (!json_equal(first ? first : json_null(), each ? each : json_null()))
            return true;
    }
    return false;
}

static void add_fact(char **text, const json_t *context, const char *key, const char *prefix)
{
    const json_t *value = json_object_get(context, key);
    g_autofree char *dumped =
        value && !json_is_null(value) ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    text_add_item(text, ", ", "%s%s", prefix,
                  json_is_string(value) ? json_string_value(value)
                  : dumped              ? dumped
                                        : "none");
}

char *context_difference(const json_t *context, const json_t *all)
{
    /* A last resort is a fact that means little to a reader. It is named only if none of the facts
     * before it differs. */
    static const struct {
        const char *key, *prefix;
        bool last_resort;
    } facts[] = {{.key = "cpu", .prefix = ""},
                 {.key = "num_cpus", .prefix = "CPUs: "},
                 {.key = "cpu_quota", .prefix = "quota "},
                 {.key = "compiler", .prefix = ""},
                 {.key = "flags", .prefix = ""},
                 {.key = "commit", .prefix = "commit "},
                 {.key = "kernel", .prefix = "", .last_resort = true},
                 {.key = "allowed_cpus", .prefix = "CPUs ", .last_resort = true},
                 {.key = "topology", .prefix = "", .last_resort = true},
                 {.key = "build", .prefix = "build ", .last_resort = true}};
    char *text = text_format("%s", "");
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        if (varies(all, facts[i].key) && !(facts[i].last_resort && *text))
            add_fact(&text, context, facts[i].key, facts[i].prefix);
    return text;
}

char *context_line(const json_t *context)
{
    int cpus = context_cpus(context);
    double quota = context_quota(context);
    char *line = text_format("%s, %d CPU%s", context_text(context, "cpu"), cpus, plural(cpus));
    if (quota > 0)
        text_add(&line, " under a quota of %g", quota);
    text_add(&line, "; %s, %s; commit %s", context_text(context, "compiler"),
             context_text(context, "openmp_runtime"), context_text(context, "commit"));
    return line;
}
