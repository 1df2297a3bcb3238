/* Each tick of the kernel's clock shows all the threads that were running at one moment. The CPUs
 * that did no work at that moment are charged to the places where the others worked. The looks from
 * outside then show how much of that idle time was really spent asleep on a lock, or on something
 * else. */
#include "profiler/profile.h"

#include <math.h>
#include <string.h>

#include "harness/results/stats.h"

/* About the longest that it takes to start and end a parallel region, and to wake a sleeping
 * thread. */
static const double REGION_COST_NS = 10e3, WAKE_UP_NS = 30e3;

struct site *profile_site(struct profile *profile, struct place place)
{
    if (!profile->sites)
        profile->sites = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->sites->len; i++) {
        struct site *site = profile->sites->pdata[i];
        if (site->place.file == place.file && site->place.line == place.line &&
            (place.line || site->place.function == place.function))
            return site;
    }
    struct site *site = g_new0(struct site, 1);
    site->place = place;
    g_ptr_array_add(profile->sites, site);
    return site;
}

double profile_total(const struct profile *profile, enum use use)
{
    double total = 0;
    for (guint i = 0; profile->sites && i < profile->sites->len; i++)
        total += ((struct site *)profile->sites->pdata[i])->ns[use];
    return total;
}

double profile_median(const struct profile *profile, const double *figures)
{
    double sorted[MOST_WATCHED_RUNS];
    memcpy(sorted, figures, sizeof sorted);
    stats_sort(sorted, (size_t)profile->runs);
    return profile->runs ? stats_quantile(sorted, (size_t)profile->runs, 0.5) : 0;
}

void profile_free(struct profile *profile)
{
    g_clear_pointer(&profile->sites, g_ptr_array_unref);
}

/* A snapshot, with what it shows. */
struct sighting {
    const struct snapshot *snapshot;
    enum activity activity;
    struct site *site;
    const char *function; /* Its line may hold others too, such as a lambda and its caller. */
};

/* The reading of one run. */
struct reading {
    const struct recording *recording;
    struct stack_reader *stacks;
    struct profile profile;
    GArray *running, *asleep;  /* of struct sighting, in the order of time */
    int *ticks_of_thread;      /* how often each thread was seen working */
    int *locked_looks;         /* how often each thread was found asleep on a lock */
    int working_ticks;         /* the sum of `ticks_of_thread` */
    GHashTable *parallel;      /* the functions that two threads were seen in at once */
    bool has_parallel_workers; /* two threads other than a first thread were seen working at once */
    double tick_ns;            /* the time that one sampled tick stands for */
    double idle_ns;    /* the CPUs' time while no thread worked, as far as it is unexplained */
    double waiting_ns; /* the part of that time in which threads were seen waiting */
    struct site *waiting_site, *creating_site;
};

static int by_time(const void *left, const void *right)
{
    int64_t a = ((const struct sighting *)left)->snapshot->time_ns;
    int64_t b = ((const struct sighting *)right)->snapshot->time_ns;
    return (a > b) - (a < b);
}

/* The program may have written anywhere in the recording, so its indexes are checked. */
static void observe_all(struct reading *reading)
{
    const struct recording *recording = reading->recording;
    for (int i = 0; i < ENTRIES_IN(recording->snapshots, recording->snapshot_count); i++) {
        const struct snapshot *snapshot = &recording->snapshots[i];
        if (snapshot->kind == SNAPSHOT_UNFINISHED ||
            (unsigned)snapshot->thread >= MOST_WATCHED_THREADS || snapshot->region >= MOST_REGIONS)
            continue;
        const struct observation seen = stack_reader_observe(reading->stacks, snapshot);
        const struct sighting sighting = {snapshot, seen.activity,
                                          profile_site(&reading->profile, seen.place),
                                          seen.place.function};
        if (snapshot->kind == SNAPSHOT_CREATING) {
            reading->creating_site = sighting.site;
            continue;
        }
        if (seen.callee && seen.activity != ACTIVITY_WAITING)
            *(seen.activity == ACTIVITY_BLOCKED ? &sighting.site->blocked_in
                                                : &sighting.site->callee) = seen.callee;
        if (seen.callee && seen.activity == ACTIVITY_LOCKING)
            sighting.site->locked_in = seen.callee;
        if (seen.callee && snapshot->kind == SNAPSHOT_RUNNING && seen.activity != ACTIVITY_WAITING)
            sighting.site->ns_in_calls += reading->tick_ns;
        g_array_append_val(snapshot->kind == SNAPSHOT_ASLEEP ? reading->asleep : reading->running,
                           sighting);
        reading->ticks_of_thread[snapshot->thread] += seen.activity == ACTIVITY_WORKING;
        reading->working_ticks += seen.activity == ACTIVITY_WORKING;
    }
    g_array_sort(reading->running, by_time);
}

/* Calls `read` for each group of sightings that were made within `span_ns` of the group's first. */
static void for_each_moment(struct reading *reading, const GArray *sightings, int64_t span_ns,
                            void (*read)(struct reading *, const struct sighting *, int count))
{
    const struct sighting *all = (const void *)sightings->data;
    for (guint first = 0, end = 0; first < sightings->len; first = end) {
        while (end < sightings->len &&
               all[end].snapshot->time_ns - all[first].snapshot->time_ns <= span_ns)
            end++;
        read(reading, all + first, (int)(end - first));
    }
}

static bool is_worker(const struct reading *reading, const struct sighting *sighting)
{
    return reading->recording->threads[sighting->snapshot->thread].creator >= 0;
}

static void find_parallel_code(struct reading *reading, const struct sighting *seen, int count)
{
    for (const struct sighting *a = seen; a < seen + count; a++) {
        for (const struct sighting *b = seen; b < a; b++) {
            if (a->activity != ACTIVITY_WORKING || b->activity != ACTIVITY_WORKING ||
                a->snapshot->thread == b->snapshot->thread)
                continue;
            reading->has_parallel_workers |= is_worker(reading, a) && is_worker(reading, b);
            /* A region's code has the name of the function around it, which may well be serial. */
            if (a->function == b->function && a->snapshot->region < 0)
                g_hash_table_add(reading->parallel, (char *)a->function);
        }
    }
}

static struct site *site_of_region(struct reading *reading, const struct region *region)
{
    return profile_site(&reading->profile,
                        stack_reader_locate(reading->stacks, region->image, region->address));
}

/* Returns what the CPUs are idle for, while this thread is busy. */
static enum use use_of_idle_cpus(const struct reading *reading, const struct sighting *busy)
{
    if (busy->activity == ACTIVITY_LOCKING)
        return USE_LOCK;
    bool is_parallel = busy->snapshot->region >= 0 ||
                       g_hash_table_contains(reading->parallel, busy->function) ||
                       (reading->has_parallel_workers && is_worker(reading, busy));
    return is_parallel ? USE_IMBALANCE : USE_SERIAL;
}

static void read_tick(struct reading *reading, const struct sighting *seen, int count)
{
    int cpus = reading->profile.cpus, busy = 0;
    for (int i = 0; i < count; i++)
        busy += seen[i].activity != ACTIVITY_WAITING;
    double spare_ns = MAX(cpus - busy, 0) * reading->tick_ns;
    /* In a brief region, whatever is not work is the price of starting and ending it. */
    struct site *waiting_site = seen->site;
    if (seen->snapshot->region >= 0) {
        const struct region *region = &reading->recording->regions[seen->snapshot->region];
        double part =
            fmin(REGION_COST_NS * (double)region->calls / (double)(region->wall_ns + 1), 1);
        waiting_site = site_of_region(reading, region);
        waiting_site->ns[USE_DISPATCH] += part * spare_ns;
        spare_ns -= part * spare_ns;
    }
    for (const struct sighting *each = seen; each < seen + count && busy; each++) {
        if (each->activity == ACTIVITY_WAITING)
            continue;
        each->site->ns[each->activity == ACTIVITY_LOCKING ? USE_LOCK : USE_WORK] +=
            reading->tick_ns * cpus / MAX(busy, cpus);
        each->site->ns[use_of_idle_cpus(reading, each)] += spare_ns / busy;
    }
    reading->idle_ns -= cpus * reading->tick_ns - (busy ? 0 : spare_ns);
    if (!busy) {
        reading->waiting_ns += spare_ns;
        reading->waiting_site = reading->waiting_site && reading->waiting_site->place.line
                                    ? reading->waiting_site
                                    : waiting_site;
    }
}

/* Counts the CPUs that sleeping threads leave idle. Many programs have a thread that only waits for
 * an event. So while any thread is awake, a blocked one counts only if it does a fair part of the
 * work. */
static void read_look(struct reading *reading, const struct sighting *seen, int count)
{
    int cpus = reading->profile.cpus, spare = cpus - seen->snapshot->awake;
    const struct sighting *busiest = NULL;
    for (const struct sighting *each = seen; each < seen + count; each++) {
        int ticks = reading->ticks_of_thread[each->snapshot->thread];
        bool is_blocked = each->activity == ACTIVITY_BLOCKED;
        if (is_blocked && (!busiest || ticks > reading->ticks_of_thread[busiest->snapshot->thread]))
            busiest = each;
        if (spare > 0 && seen->snapshot->awake > 0 &&
            (each->activity == ACTIVITY_LOCKING ||
             (is_blocked && 4 * cpus * ticks > reading->working_ticks))) {
            *(is_blocked ? &each->site->looks_blocked : &each->site->looks_locked) += 1;
            reading->locked_looks[each->snapshot->thread] += !is_blocked;
            spare--;
        }
    }
    if (seen->snapshot->awake == 0 && busiest)
        busiest->site->looks_blocked += cpus;
}

/* Takes up to `ns` of idle time from where it has been charged, and returns how much it got. */
static double reclaim_idle_time(struct reading *reading, double ns)
{
    double taken = fmin(ns, reading->idle_ns);
    reading->idle_ns -= taken;
    double charged = profile_total(&reading->profile, USE_SERIAL) +
                     profile_total(&reading->profile, USE_IMBALANCE);
    double part = charged > 0 ? fmin((ns - taken) / charged, 1) : 0;
    for (guint i = 0; i < reading->profile.sites->len; i++) {
        struct site *site = reading->profile.sites->pdata[i];
        site->ns[USE_SERIAL] *= 1 - part;
        site->ns[USE_IMBALANCE] *= 1 - part;
    }
    return taken + part * charged;
}

/* A thread that waits longer for locks than the others finishes later, and then they wait for it.
 * Returns the factor by which that raises the idle time that is due to locks. */
static double unfairness_of_locks(const struct reading *reading)
{
    double total = 0, most = 0;
    for (int thread = 0; thread < MOST_WATCHED_THREADS; thread++) {
        total += reading->locked_looks[thread];
        most = fmax(most, reading->locked_looks[thread]);
    }
    return total > 0 ? fmax(reading->profile.cpus * most / total, 1) : 1;
}

/* Explains what it can of the idle time by the sleeps, the new threads and the wake-ups that were
 * counted. The rest stays unexplained. */
static void explain_idle_time(struct reading *reading, const struct watcher *watcher,
                              double wall_ns)
{
    struct profile *profile = &reading->profile;
    double unfairness = unfairness_of_locks(reading);
    for (guint i = 0; i < profile->sites->len && watcher->looks; i++) {
        struct site *site = profile->sites->pdata[i];
        site->ns[USE_BLOCKING] +=
            reclaim_idle_time(reading, site->looks_blocked * wall_ns / (double)watcher->looks);
        site->ns[USE_LOCK] += reclaim_idle_time(reading, unfairness * site->looks_locked * wall_ns /
                                                             (double)watcher->looks);
    }
    double making_ns = profile->cpus * (double)reading->recording->thread_cost_ns;
    if (reading->creating_site)
        reading->creating_site->ns[USE_DISPATCH] += reclaim_idle_time(reading, making_ns);
    struct site *site = reading->creating_site && making_ns > reading->idle_ns / 4
                            ? reading->creating_site
                            : reading->waiting_site;
    if (site && reading->recording->window_stride)
        site->ns[USE_DISPATCH] +=
            fmin(reading->idle_ns,
                 reading->waiting_ns + profile->cpus * WAKE_UP_NS * (double)watcher->sleeps);
}

static void merge_sites(struct profile *profile, const struct profile *run)
{
    for (guint i = 0; i < run->sites->len; i++) {
        const struct site *from = run->sites->pdata[i];
        struct site *to = profile_site(profile, from->place);
        to->callee = from->callee ? from->callee : to->callee;
        to->blocked_in = from->blocked_in ? from->blocked_in : to->blocked_in;
        to->locked_in = from->locked_in ? from->locked_in : to->locked_in;
        to->ns_in_calls += from->ns_in_calls;
        to->calls += from->calls;
        to->region_ns += from->region_ns;
        for (enum use use = 0; use < USE_COUNT; use++)
            to->ns[use] += from->ns[use];
    }
}

void profile_add(struct profile *profile, const struct watcher *watcher, int64_t start_ns,
                 int64_t end_ns)
{
    const struct recording *recording = watcher->recording;
    double wall_ns = (double)(end_ns - start_ns);
    g_autoptr(GArray) running = g_array_new(false, false, sizeof(struct sighting));
    g_autoptr(GArray) asleep = g_array_new(false, false, sizeof(struct sighting));
    g_autoptr(GHashTable) parallel = g_hash_table_new(NULL, NULL);
    g_autofree int *ticks_of_thread = g_new0(int, MOST_WATCHED_THREADS);
    g_autofree int *locked_looks = g_new0(int, MOST_WATCHED_THREADS);
    struct reading reading = {.recording = recording,
                              .stacks = stack_reader_new(recording),
                              .profile.cpus = profile->cpus,
                              .running = running,
                              .asleep = asleep,
                              .ticks_of_thread = ticks_of_thread,
                              .locked_looks = locked_looks,
                              .parallel = parallel,
                              .tick_ns =
                                  (double)recording->tick_ns * MAX(recording->window_stride, 1),
                              .idle_ns = profile->cpus * wall_ns};
    profile_site(&reading.profile, (struct place){0});
    for (const struct region *region = recording->regions;
         region < recording->regions + MOST_REGIONS; region++) {
        struct site *site = region->calls ? site_of_region(&reading, region) : &(struct site){0};
        site->calls += (double)region->calls;
        site->region_ns += (double)region->wall_ns;
    }
    observe_all(&reading);
    for_each_moment(&reading, running, recording->tick_ns / 2, find_parallel_code);
    for_each_moment(&reading, running, recording->tick_ns / 2, read_tick);
    for_each_moment(&reading, asleep, 0, read_look);
    reading.idle_ns = fmax(reading.idle_ns, 0);
    explain_idle_time(&reading, watcher, wall_ns);

    merge_sites(profile, &reading.profile);
    profile->wall_ns += wall_ns;
    profile->ticks += recording->window_stride ? wall_ns / reading.tick_ns : 0;
    profile->inner_ns[profile->runs] =
        (double)((recording->exiting_ns ? recording->exiting_ns : end_ns) - recording->loaded_ns);
    profile->threads_made += (double)recording->threads_made;
    profile->thread_cost_ns[profile->runs++] = (double)recording->thread_cost_ns;
    profile_free(&reading.profile);
    stack_reader_free(reading.stacks);
}
