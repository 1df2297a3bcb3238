#include "profiler/losses.h"

#include <string.h>

#include "support/pattern.h"
#include "support/text.h"

/* A program that may reach this efficiency is healthy. */
static const double GOOD_EFFICIENCY = 0.85;
/* No smaller share than this is named as a cause. */
static const double LEAST_SHARE = 0.05;

const char *const loss_names[LOSS_KIND_COUNT] = {
    [LOSS_SERIAL] = "serial",    [LOSS_IMBALANCE] = "imbalance",   [LOSS_DISPATCH] = "dispatch",
    [LOSS_LOCK] = "lock",        [LOSS_CONTENTION] = "contention", [LOSS_ADDED_WORK] = "added_work",
    [LOSS_BLOCKING] = "blocking"};

static const struct {
    enum use use; /* the use of the CPUs whose growth is this loss */
    const char *cure;
} kinds[LOSS_KIND_COUNT] = {
    [LOSS_SERIAL] = {USE_SERIAL, "Share that work among the threads too, or do less of it"},
    [LOSS_IMBALANCE] = {USE_IMBALANCE, "Cut the work into smaller pieces, "
                                       "and hand them out as threads become free"},
    [LOSS_DISPATCH] = {USE_DISPATCH, "Give the threads more work at a time, "
                                     "as by threading an outer loop, and keep them"},
    [LOSS_LOCK] = {USE_LOCK, "Take the lock less often or for less time, "
                             "or give each thread its own data"},
    [LOSS_CONTENTION] = {USE_WORK, "Look for threads that write to one cache line, spin, "
                                   "or need more memory bandwidth than there is"},
    [LOSS_ADDED_WORK] = {USE_WORK, "Look there for locks or atomics that the baseline lacks, "
                                   "and for a loop that is no longer vectorised"},
    [LOSS_BLOCKING] = {USE_BLOCKING, "Overlap that wait with work, or wait less often"},
};

double ns_a_run(const struct measured_case *measured, double profile_ns)
{
    return measured->profile.runs ? profile_ns * measured->median_ns / measured->profile.wall_ns
                                  : 0;
}

double thread_cost_ns(const struct measured_case *measured)
{
    return profile_median(&measured->profile, measured->profile.thread_cost_ns);
}

/* Returns the time that a run spends on a use at a place. A library's own lock shows only while
 * threads fight over it. So where one has shown, all the time in that call counts as the lock's. */
static double time_at(struct measured_case *measured, const struct site *in_most, enum use use)
{
    const struct site *site = profile_site(&measured->profile, in_most->place);
    bool calls_lock = in_most->callee && in_most->ns[USE_LOCK] > in_most->ns[USE_WORK] / 4;
    if (calls_lock && use == USE_WORK)
        return 0;
    return ns_a_run(measured,
                    site->ns[use] + (calls_lock && use == USE_LOCK ? site->ns[USE_WORK] : 0));
}

/* Returns by how much a loss is greater in `after` than in `before`, at one place. */
static double growth_at(struct measured_case *before, struct measured_case *after,
                        const struct site *site, enum loss_kind kind)
{
    double growth = time_at(after, site, kinds[kind].use) - time_at(before, site, kinds[kind].use);
    for (enum use use = USE_WORK + 1; use < USE_COUNT && kind == LOSS_ADDED_WORK; use++)
        growth += time_at(after, site, use) - time_at(before, site, use);
    return growth;
}

static struct loss measure_loss(const struct scaling *scaling, enum loss_kind kind)
{
    bool is_added = kind == LOSS_ADDED_WORK;
    struct measured_case *before = is_added ? scaling->baseline : scaling->one,
                         *after = is_added ? scaling->one : scaling->most;
    /* A place that only the earlier profile has must count too. */
    for (guint i = 0; before->profile.sites && i < before->profile.sites->len; i++)
        profile_site(&after->profile, ((struct site *)before->profile.sites->pdata[i])->place);
    struct loss loss = {.kind = kind, .site = profile_site(&after->profile, (struct place){0})};
    double total_ns = 0, most_ns = 0;
    for (guint i = 0; i < after->profile.sites->len; i++) {
        struct site *site = after->profile.sites->pdata[i];
        double ns = growth_at(before, after, site, kind);
        total_ns += ns;
        if (ns > most_ns) {
            most_ns = ns;
            loss.site = site;
        }
    }
    int cpus = scaling->most->profile.cpus;
    /* Two threads on one core are each about half as fast, which is no fault of the program. */
    if (kind == LOSS_CONTENTION)
        total_ns -= ns_a_run(before, profile_total(&before->profile, USE_WORK)) *
                    (cpus - scaling->cores) / scaling->cores;
    if (is_added)
        total_ns = fmax(after->speedup.high, after->speedup.value) < 1
                       ? after->median_ns * (1 - after->speedup.value)
                       : 0;
    /* If a brief program is slower mostly by the making of threads, that is dispatch instead. */
    if (is_added && after->profile.ticks == 0 && thread_cost_ns(after) > total_ns / 2)
        total_ns = 0;
    loss.share = fmax(total_ns, 0) / (cpus * scaling->most->median_ns);
    return loss;
}

/* A brief program has no samples, so only what its threads cost is known. It may make them however
 * many CPUs it has, so that cost is not set against its run on one. */
static struct loss measure_brief_loss(const struct scaling *scaling, enum loss_kind kind)
{
    struct profile *profile = &scaling->most->profile;
    struct loss loss = {.kind = kind, .site = profile_site(profile, (struct place){0})};
    for (guint i = 0; i < profile->sites->len && kind == LOSS_DISPATCH; i++)
        if (((struct site *)profile->sites->pdata[i])->ns[USE_DISPATCH] >
            loss.site->ns[USE_DISPATCH])
            loss.site = profile->sites->pdata[i];
    if (kind == LOSS_DISPATCH)
        loss.share = fmin(thread_cost_ns(scaling->most) / scaling->most->median_ns, 1);
    return loss;
}

static int weightiest_first(const void *left, const void *right)
{
    double a = ((const struct loss *)left)->share, b = ((const struct loss *)right)->share;
    return (a < b) - (a > b);
}

struct losses losses_find(const struct scaling *scaling)
{
    const struct measured_case *one = scaling->one, *most = scaling->most;
    /* A command that is faster than the baseline on one thread is judged against itself. */
    double unit = fmax(one->speedup.value, 1) * scaling->cores;
    struct losses losses = {
        .is_efficient = most->speedup.value / unit >= GOOD_EFFICIENCY,
        .work_share = fmin(1 / unit * scaling->cores * most->speedup.value / most->profile.cpus, 1),
        .is_healthy = fmax(most->speedup.high, most->speedup.value) / unit >= GOOD_EFFICIENCY};
    bool is_sampled = most->profile.ticks > 0 && one->profile.ticks > 0;
    /* A share that rests on n ticks has a standard error of at most 0.5 / sqrt(n). */
    double noise = is_sampled
                       ? fmax(LEAST_SHARE, 1 / sqrt(fmin(most->profile.ticks, one->profile.ticks)))
                       : LEAST_SHARE;
    /* While another process has one of its CPUs, all its threads may be waiting for the one that
     * lost it. */
    losses.is_disturbed = is_sampled && scaling->other_load > noise;
    noise = losses.is_disturbed ? scaling->other_load : noise;
    for (enum loss_kind kind = 0; kind < LOSS_KIND_COUNT; kind++) {
        struct loss loss = is_sampled || kind == LOSS_ADDED_WORK
                               ? measure_loss(scaling, kind)
                               : measure_brief_loss(scaling, kind);
        losses.shares[kind] = loss.share;
        if (!losses.is_healthy && loss.share > noise)
            losses.named[losses.count++] = loss;
    }
    qsort(losses.named, (size_t)losses.count, sizeof *losses.named, weightiest_first);
    return losses;
}

char *place_words(struct place place)
{
    enum { LONGEST_NAME = 60 }; /* The name of a template's instance can fill a screen. */
    const char *function = place.function ? place.function : "code that has no name";
    /* The types of a C++ function's parameters are left out too. */
    g_autofree char *plain = find_match("^(.+?)(?<!operator)\\((?!anonymous)", function);
    function = plain ? plain : function;
    g_autofree char *name =
        text_format("%.*s%s", LONGEST_NAME, function, strlen(function) > LONGEST_NAME ? "..." : "");
    return place.line ? text_format("%s:%d (%s)", basename(place.file), place.line, name)
                      : g_steal_pointer(&name);
}

static char *word_dispatch(const struct scaling *scaling, const struct site *site,
                           const char *where)
{
    const struct profile *profile = &scaling->most->profile;
    double threads = round(profile->threads_made / profile->runs);
    if (site->calls > 0)
        return text_format("The parallel region at %s starts %s times, and lasts only %s each time",
                           where, count_phrase(site->calls / profile->runs).text,
                           duration_phrase(site->region_ns / site->calls).text);
    if (thread_cost_ns(scaling->most) * profile->runs * profile->cpus >= site->ns[USE_DISPATCH] / 2)
        return text_format("Making and joining %s thread%s at %s takes %s",
                           count_phrase(threads).text, plural(threads), where,
                           duration_phrase(thread_cost_ns(scaling->most)).text);
    return text_format("No thread works while they wake and wait for each other, as at %s", where);
}

static bool is_new_work(const struct scaling *scaling, const struct loss *loss)
{
    return loss->kind == LOSS_CONTENTION && time_at(scaling->one, loss->site, USE_WORK) == 0 &&
           time_at(scaling->most, loss->site, USE_WORK) >
               loss->share * scaling->most->profile.cpus * scaling->most->median_ns / 3;
}

static char *word_evidence(const struct scaling *scaling, const struct loss *loss)
{
    const struct site *site = loss->site;
    g_autofree char *where = place_words(site->place);
    enum use use = kinds[loss->kind].use;
    bool is_in_call = use != USE_DISPATCH && site->ns_in_calls > site->ns[USE_WORK] / 2;
    const char *callee = use == USE_BLOCKING ? site->blocked_in
                         : use == USE_LOCK   ? site->locked_in
                         : is_in_call        ? site->callee
                                             : NULL;
    if (callee && callee != site->place.function)
        text_add(&where, ", in %.60s", callee);
    struct phrase before = duration_phrase(time_at(scaling->one, site, use));
    struct phrase after = duration_phrase(time_at(scaling->most, site, use));
    switch (loss->kind) {
    case LOSS_SERIAL:
        return text_format("The other CPUs are idle while one thread works, most of all at %s",
                           where);
    case LOSS_IMBALANCE:
        return text_format(
            "In a parallel part, some threads have finished while others are still at %s", where);
    case LOSS_DISPATCH:
        return word_dispatch(scaling, site, where);
    case LOSS_LOCK:
        return text_format("Threads take or wait for a lock at %s, for %s in all", where,
                           after.text);
    case LOSS_BLOCKING:
        return text_format("The CPUs are idle while threads sleep at %s", where);
    case LOSS_CONTENTION:
        if (is_new_work(scaling, loss))
            return text_format("The code at %s takes %s, and was not seen on one thread", where,
                               after.text);
        return text_format("The code at %s takes %s of CPU time in all, but %s on one thread",
                           where, after.text, before.text);
    default:
        return text_format("On one thread it already takes %s times as long as the baseline%s%s",
                           number_phrase(1 / scaling->one->speedup.value).text,
                           site->place.function ? ", most of all at " : "",
                           site->place.function ? where : "");
    }
}

char *loss_words(const struct scaling *scaling, const struct loss *loss)
{
    g_autofree char *evidence = word_evidence(scaling, loss);
    bool is_crowded =
        loss->kind == LOSS_CONTENTION && scaling->most->threads > scaling->most->profile.cpus;
    return text_format(
        "%s, %.0f%%. %s. %s. That could make it up to %s times as fast.", loss_names[loss->kind],
        100 * loss->share, evidence,
        is_crowded
            ? "Use no more threads than CPUs, or let a thread that waits sleep instead of spinning"
        : is_new_work(scaling, loss) ? "Do less of the work that only threads need, such as "
                                       "spinning or merging their results"
                                     : kinds[loss->kind].cure,
        number_phrase(1 / fmax(1 - loss->share, 0.01)).text);
}
