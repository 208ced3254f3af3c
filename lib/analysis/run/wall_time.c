/* Joins the processes' times, so that runs which were merged do not count the days between them. */
#include "lib/analysis/run/wall_time.h"

#include <stdlib.h>
#include <sys/param.h>

int64_t unix_time_of(const struct cct_profile *profile, uint64_t monotonic_ns)
{
    const struct cct_header *header = &profile->header;
    return bounded_ns((int64_t)(header->start_unix_ns + monotonic_ns - header->start_monotonic_ns));
}

struct process_time wall_time_of(const struct cct_profile *profile)
{
    const struct cct_header *header = &profile->header;
    bool is_stored = profile->counts[CCT_WALL_TIMES] > 1;
    const struct cct_wall_time *stored = &profile->wall_times[is_stored];
    if (is_stored && !stored->start_ns)
        return (struct process_time){0};
    uint64_t start_ns = is_stored ? stored->start_ns : header->start_monotonic_ns;
    uint64_t end_ns = header->finished ? header->end_monotonic_ns
                                       : MAX(header->start_monotonic_ns, stored->alive_ns);
    if (stored->paused_since_ns && (!header->finished || stored->paused_since_ns < end_ns))
        end_ns = stored->paused_since_ns;
    struct process_time time = {unix_time_of(profile, start_ns), unix_time_of(profile, end_ns),
                                .is_lower_bound =
                                    !is_stored || (!header->finished && !stored->paused_since_ns)};
    int64_t paused_ns = bounded_ns((int64_t)stored->paused_ns);
    time.end_ns = MAX(time.end_ns, bounded_ns(time.start_ns + paused_ns));
    for (uint32_t i = 1; i < profile->counts[CCT_UTILISATION]; i++) {
        const struct cct_utilisation *record = &profile->utilisation[i];
        time.start_ns = MIN(time.start_ns, unix_time_of(profile, record->first_ns));
        time.end_ns = MAX(time.end_ns, unix_time_of(profile, (uint64_t)record->last_ns));
    }
    time.recorded_ns = bounded_ns(time.end_ns - time.start_ns - paused_ns);
    return time;
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct run_stretch *)left)->start_ns,
                   ((const struct run_stretch *)right)->start_ns);
}

/* No profile says when it was paused, so processes that overlap are taken to pause together. */
static void join(struct run_stretch *stretch, const struct run_stretch *later)
{
    stretch->end_ns = MAX(stretch->end_ns, later->end_ns);
    stretch->paused_ns = MAX(stretch->paused_ns, later->paused_ns);
    stretch->longest_ns = MAX(stretch->longest_ns, later->longest_ns);
}

/* The time since an earlier process of the same starter is a part of the next one's start-up. */
static void begin_earlier(struct run *run, struct run_stretch *stretch, int64_t start_ns)
{
    struct process_time *time = &run->process_list.at[stretch->process].time;
    int64_t ns = stretch->start_ns - start_ns;
    stretch->start_ns = start_ns;
    if (time->device_wall_ns) {
        add_ns(&time->device_wall_ns, ns);
        add_ns(&time->startup_ns, ns);
    }
}

static void join_stretches(struct run *run)
{
    struct run_stretch *stretches = run->stretches.at;
    qsort(stretches + 1, run->stretches.count - 1, sizeof *stretches, compare_starts);
    TABLE_OF(struct run_text) starters;
    bool is_ready = TABLE_INIT(starters, text);
    uint32_t last = 0;
    for (uint32_t i = 1; is_ready && i < run->stretches.count; i++) {
        uint32_t known = starters.count;
        struct run_text starter = {run->process_list.at[stretches[i].process].starter};
        bool is_successor = table_add(&starters.table, &starter) < known;
        if (last && stretches[i].start_ns <= stretches[last].end_ns) {
            join(&stretches[last], &stretches[i]);
            continue;
        }
        if (last && is_successor && !run->was_paused)
            begin_earlier(run, &stretches[i], stretches[last].end_ns);
        stretches[++last] = stretches[i];
    }
    run->stretches.count = last + 1;
    run->stretches.table.failed |= !is_ready || starters.table.failed;
    table_free(&starters.table);
}

void wall_time_settle(struct run *run)
{
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        const struct process_time *time = &run->process_list.at[i].time;
        run->wall.is_lower_bound |= time->is_lower_bound;
        if (time->recorded_ns > 0)
            table_add(&run->stretches.table,
                      &(struct run_stretch){time->start_ns, time->end_ns,
                                            time->end_ns - time->start_ns - time->recorded_ns,
                                            time->recorded_ns, .process = i});
    }
    join_stretches(run);
    for (struct run_stretch *at = run->stretches.at + 1;
         at < run->stretches.at + run->stretches.count; at++) {
        at->elapsed_ns = run->wall.elapsed_ns;
        run->wall.elapsed_ns += at->end_ns - at->start_ns;
        run->wall.ns += MAX(at->end_ns - at->start_ns - at->paused_ns, at->longest_ns);
    }
}

int64_t wall_time_elapsed(const struct run *run, int64_t unix_ns)
{
    uint32_t low = 0;
    for (uint32_t high = run->stretches.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(run->stretches.at[middle].start_ns <= unix_ns ? &low : &high) = middle;
    }
    const struct run_stretch *stretch = &run->stretches.at[low];
    return stretch->elapsed_ns + MIN(unix_ns, stretch->end_ns) - stretch->start_ns;
}
