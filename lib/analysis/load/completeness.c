/* Works on spans of ranks, so that no size that a file claims is allocated or counted through. */
#include "lib/analysis/load/completeness.h"

#include "lib/analysis/util/selection.h"
#include "lib/common/directory/file_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* In bytes. */
    LONGEST_LIST = 200
};

/* The directory, or the merged file. */
static const char *source_of(struct string_pool *strings, struct cct_place place)
{
    size_t length = place.offset ? strlen(place.path) : (size_t)(basename(place.path) - place.path);
    return length ? pool_format(strings, "%.*s", (int)length, place.path) : "./";
}

static const char *explain_copy(struct string_pool *strings, const struct run_member *first,
                                const struct run_member *last)
{
    const char *earlier = source_of(strings, first->place);
    const char *later = source_of(strings, last->place);
    if (strcmp(earlier, later) == 0)
        return pool_format(strings, "%s has processes more than once; they count once", later);
    return pool_format(strings, "%s has processes that %s has too; they count once", later,
                       earlier);
}

static const char *explain_other_run(struct string_pool *strings, const struct run_member *entry)
{
    if (entry->counts)
        return pool_format(strings,
                           "the processes are from different runs, such as %s and %s; equal "
                           "ranks are added together",
                           entry->identity.run, entry->later->identity.run);
    return pool_format(strings,
                       "only the run of %s is read, and not others such as that of %s; give each "
                       "run a directory, or add them up with `gpucct merge`",
                       entry->later->place.path, entry->place.path);
}

void completeness_check_runs(struct run *run, const struct listing *listing,
                             const struct run_member *entries)
{
    struct string_pool *strings = &run->strings;
    bool has_told[2] = {false, false};
    for (size_t i = 0; i < listing->count; i++) {
        const struct run_member *entry = &entries[i];
        const struct run_member *last = MAX(entry, entry->better ? entry->better : entry);
        if (!selection_has(run->options.ranks, entry->identity.rank))
            continue;
        if (entry->better && last < entries + listing->count - listing->fallbacks) {
            run_warn(run, explain_copy(strings, MIN(entry, entry->better), last));
        } else if (entry->later && !entry->better && !has_told[entry->counts]) {
            run_warn(run, explain_other_run(strings, entry));
            has_told[entry->counts] = true;
        }
    }
}

/* What a profile or a mark says of a rank. Ranks are counted in each launch, and in each step of
 * it. */
struct seat {
    uint64_t launch;
    uint32_t step;
    int64_t rank;
    /* Tells launches apart that have one hash, if each rank has a starter of its own; or 0. */
    uint64_t starter;
    /* The least number of ranks that this one proves. */
    int64_t job_size;
    enum {
        RECORDED,
        IDLE,
        ABSENT
    } state;
};

struct seats {
    TABLE_OF(struct seat);
};

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left;
    const struct seat *b = right;
    int order = COMPARE(a->launch, b->launch);
    order = order ? order : COMPARE(a->step, b->step);
    order = order ? order : COMPARE(a->rank, b->rank);
    order = order ? order : COMPARE(a->starter, b->starter);
    return order ? order : COMPARE(a->state, b->state);
}

static const char *add_span(struct string_pool *strings, const char *list, int64_t first,
                            int64_t last)
{
    if (first > last)
        return list;
    if (strlen(list) > LONGEST_LIST)
        return strchr(list, '.') ? list : pool_format(strings, "%s,...", list);
    list = pool_format(strings, "%s%s%" PRId64, list, list[0] ? "," : "", first);
    return last > first ? pool_format(strings, "%s-%" PRId64, list, last) : list;
}

/* Lists the ranks of `wanted`, below `size`, that have no seat. */
static const char *list_missing(struct string_pool *strings, const struct seat *seats, size_t count,
                                const char *wanted, int64_t size)
{
    const char *missing = "";
    for (int64_t first, last; selection_next(&wanted, &first, &last);) {
        last = MIN(last, size - 1);
        for (size_t i = 0; i < count && seats[i].rank <= last; i++) {
            missing = add_span(strings, missing, first, seats[i].rank - 1);
            first = MAX(first, seats[i].rank + 1);
        }
        missing = add_span(strings, missing, first, last);
    }
    return missing;
}

static void warn_of(struct run *run, const char *missing)
{
    if (missing[0])
        run_warn(run, pool_format(&run->strings,
                                  strpbrk(missing, ",-")
                                      ? "ranks %s have no profile, and are not counted"
                                      : "rank %s has no profile, and is not counted",
                                  missing));
}

/* Of the first seat's rank: where its seats end, and how many launches it recorded or attended in.
 */
struct turns {
    size_t seats;
    size_t recorded;
    size_t attended;
};

static struct turns count_turns(const struct seat *seats, size_t count)
{
    struct turns turns = {0};
    for (const struct seat *seat = seats; seat < seats + count && seat->rank == seats->rank;
         seat++, turns.seats++) {
        if (seat > seats && seat->starter == seat[-1].starter)
            continue;
        turns.recorded += seat->state == RECORDED && seat->starter;
        turns.attended += seat->state != ABSENT;
    }
    return turns;
}

/* Keeps one seat of each rank that is there in every launch, and returns their number. */
static size_t keep_present(struct seat *seats, size_t count)
{
    struct turns turns;
    size_t launches = 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i += turns.seats) {
        turns = count_turns(seats + i, count - i);
        launches = MAX(launches, turns.recorded);
    }
    for (size_t i = 0; i < count; i += turns.seats) {
        turns = count_turns(seats + i, count - i);
        if (turns.attended >= launches)
            seats[kept++] = seats[i];
    }
    return kept;
}

/* A step that used no GPU at all lacks nothing. */
static void check_step(struct run *run, struct seat *seats, size_t count)
{
    const char *wanted = run->options.ranks;
    int64_t size = 0;
    bool is_idle = true;
    for (size_t i = 0; i < count; i++) {
        size = MAX(size, seats[i].job_size);
        is_idle &= seats[i].state == IDLE;
    }
    if (is_idle)
        return;
    const char *missing = list_missing(&run->strings, seats, keep_present(seats, count),
                                       wanted ? wanted : "0-2147483647", size);
    run->lacks_ranks |= missing[0] != '\0';
    if (!wanted)
        warn_of(run, missing);
}

/* Marks alone may be what another run has left. */
static void check_launch(struct run *run, struct seat *seats, size_t count)
{
    bool is_read = false;
    for (size_t i = 0; i < count; i++)
        is_read |= seats[i].state == RECORDED;
    for (size_t first = 0, end = 0; is_read && first < count; first = end) {
        while (end < count && seats[end].step == seats[first].step)
            end++;
        check_step(run, seats + first, end - first);
    }
}

/* A rank's child may not know its step. So step 0 is the whole launch, and has every seat. */
static void add_seat(struct seats *seats, struct seat seat)
{
    table_add(&seats->table, &seat);
    if (seat.step)
        table_add(&seats->table,
                  &(struct seat){.launch = seat.launch, .rank = seat.rank, .state = seat.state});
}

static void add_marks(struct seats *seats, const char *marks)
{
    char *copy = strdup(marks);
    seats->table.failed |= !copy;
    for (char *rest = copy, *name; (name = strsep(&rest, " "));) {
        struct file_name mark = file_name_parse(name);
        if (is_rank_mark(mark.kind) && mark.rank >= 0)
            add_seat(seats, (struct seat){launch_of(mark.run.name, mark.run.key), mark.run.step,
                                          mark.rank, mark.run.starter, (int64_t)mark.rank + 1,
                                          mark.kind == IDLE_MARK ? IDLE : ABSENT});
    }
    free(copy);
}

static void add_profiles(struct seats *seats, const struct run_member *entries, size_t count,
                         bool by_launch)
{
    for (size_t i = 0; i < count; i++) {
        const struct identity *process = &entries[i].identity;
        struct seat seat = {.rank = process->rank,
                            .job_size = MAX(process->job_size, (int64_t)process->rank)};
        if (by_launch) {
            seat.launch = process->launch;
            seat.step = process->step;
            seat.starter = process->starter_rank == CCT_NO_RANK ? 0 : process->starter;
        }
        if (entries[i].counts && process->rank >= 0 && (process->run[0] || !by_launch))
            add_seat(seats, seat);
    }
    qsort(seats->at + 1, seats->count - 1, sizeof *seats->at, compare_seats);
}

void completeness_check_ranks(struct run *run, const struct listing *listing,
                              const struct run_member *entries)
{
    struct seats seats;
    run->idle_ranks = pool_raw(&run->strings, listing->marks ? listing->marks : "");
    if (!LIST_INIT(seats)) {
        run->strings.failed = true;
        return;
    }
    if (run->options.ranks) {
        add_profiles(&seats, entries, listing->count, false);
        warn_of(run, list_missing(&run->strings, seats.at + 1, seats.count - 1, run->options.ranks,
                                  INT64_MAX));
        table_restart(&seats.table);
    }
    add_marks(&seats, run->idle_ranks);
    add_profiles(&seats, entries, listing->has_whole_runs ? listing->count : 0, true);
    for (uint32_t first = 1, end = 1; first < seats.count; first = end) {
        while (end < seats.count && seats.at[end].launch == seats.at[first].launch)
            end++;
        check_launch(run, seats.at + first, end - first);
    }
    run->strings.failed |= seats.table.failed;
    table_free(&seats.table);
}

/* A path may hold the separator too. */
static bool names_one_of(struct run *run, const char *file_and_cause,
                         const struct string_pool *files)
{
    for (const char *end = file_and_cause; (end = strstr(end, ": ")); end++) {
        const char *path =
            pool_format(&run->strings, "%.*s", (int)(end - file_and_cause), file_and_cause);
        if (pool_find(files, basename(path)))
            return true;
    }
    return false;
}

void completeness_check_skips(struct run *run)
{
    struct string_pool read = {0};
    for (uint32_t i = 1; run->stored_skips.count > 1 && i < run->process_list.count; i++) {
        if (run->process_list.at[i].place.offset == 0)
            pool_text(&read, basename(run->process_list.at[i].place.path));
    }
    for (uint32_t i = 1; i < run->stored_skips.count; i++) {
        if (!names_one_of(run, run->stored_skips.at[i].text, &read))
            run_skip(run, run->stored_skips.at[i].text);
    }
    pool_free(&read);
}
