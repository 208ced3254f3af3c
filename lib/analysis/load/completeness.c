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

static const char *explain_other_run(struct string_pool *strings, const struct run_member *member)
{
    if (member->counts)
        return pool_format(strings,
                           "the processes are from different runs, such as %s and %s; equal "
                           "ranks are added together",
                           member->identity.run, member->later->identity.run);
    return pool_format(strings,
                       "only the run of %s is read, and not others such as that of %s; give each "
                       "run a directory, or add them up with `gpucct merge`",
                       member->later->place.path, member->place.path);
}

void completeness_check_runs(struct run *run, const struct listing *listing,
                             const struct run_member *members)
{
    struct string_pool *strings = &run->strings;
    bool has_told[2] = {false, false};
    for (size_t i = 0; i < listing->count; i++) {
        const struct run_member *member = &members[i];
        const struct run_member *last = MAX(member, member->better ? member->better : member);
        if (!selection_has(run->options.ranks, member->identity.rank))
            continue;
        if (member->better && last < members + listing->count - listing->fallbacks) {
            run_warn(run, explain_copy(strings, MIN(member, member->better), last));
        } else if (member->later && !member->better && !has_told[member->counts]) {
            run_warn(run, explain_other_run(strings, member));
            has_told[member->counts] = true;
        }
    }
}

/* What a profile or a mark says of a rank. Ranks are counted in each launch, and in each step of
 * it. */
struct rank_record {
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

struct rank_records {
    TABLE_OF(struct rank_record);
};

static int compare_records(const void *left, const void *right)
{
    const struct rank_record *a = left;
    const struct rank_record *b = right;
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

/* Lists the ranks of `wanted`, below `size`, that have no record. */
static const char *list_missing(struct string_pool *strings, const struct rank_record *records,
                                size_t count, const char *wanted, int64_t size)
{
    const char *missing = "";
    for (int64_t first, last; selection_next(&wanted, &first, &last);) {
        last = MIN(last, size - 1);
        for (size_t i = 0; i < count && records[i].rank <= last; i++) {
            missing = add_span(strings, missing, first, records[i].rank - 1);
            first = MAX(first, records[i].rank + 1);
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

/* Of the first record's rank: where its records end, and how many launches it recorded or was idle
 * in.
 */
struct rank_launches {
    size_t records;
    size_t recorded;
    size_t present;
};

static struct rank_launches count_launches(const struct rank_record *records, size_t count)
{
    struct rank_launches rank = {0};
    for (const struct rank_record *record = records;
         record < records + count && record->rank == records->rank; record++, rank.records++) {
        if (record > records && record->starter == record[-1].starter)
            continue;
        rank.recorded += record->state == RECORDED && record->starter;
        rank.present += record->state != ABSENT;
    }
    return rank;
}

/* Keeps one record of each rank that is there in every launch, and returns their number. */
static size_t keep_present(struct rank_record *records, size_t count)
{
    struct rank_launches rank;
    size_t launches = 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i += rank.records) {
        rank = count_launches(records + i, count - i);
        launches = MAX(launches, rank.recorded);
    }
    for (size_t i = 0; i < count; i += rank.records) {
        rank = count_launches(records + i, count - i);
        if (rank.present >= launches)
            records[kept++] = records[i];
    }
    return kept;
}

/* A step that used no GPU at all lacks nothing. */
static void check_step(struct run *run, struct rank_record *records, size_t count)
{
    const char *wanted = run->options.ranks;
    int64_t size = 0;
    bool is_idle = true;
    for (size_t i = 0; i < count; i++) {
        size = MAX(size, records[i].job_size);
        is_idle &= records[i].state == IDLE;
    }
    if (is_idle)
        return;
    const char *missing = list_missing(&run->strings, records, keep_present(records, count),
                                       wanted ? wanted : "0-2147483647", size);
    run->lacks_ranks |= missing[0] != '\0';
    if (!wanted)
        warn_of(run, missing);
}

/* Marks alone may be what another run has left. */
static void check_launch(struct run *run, struct rank_record *records, size_t count)
{
    bool is_read = false;
    for (size_t i = 0; i < count; i++)
        is_read |= records[i].state == RECORDED;
    for (size_t first = 0, end = 0; is_read && first < count; first = end) {
        while (end < count && records[end].step == records[first].step)
            end++;
        check_step(run, records + first, end - first);
    }
}

/* A rank's child may not know its step. So step 0 is the whole launch, and has every record. */
static void add_record(struct rank_records *records, struct rank_record record)
{
    table_add(&records->table, &record);
    if (record.step)
        table_add(&records->table, &(struct rank_record){.launch = record.launch,
                                                         .rank = record.rank,
                                                         .state = record.state});
}

static void add_marks(struct rank_records *records, const char *marks)
{
    char *copy = strdup(marks);
    records->table.failed |= !copy;
    for (char *rest = copy, *name; (name = strsep(&rest, " "));) {
        struct file_name mark = file_name_parse(name);
        if (is_rank_mark(mark.kind) && mark.rank >= 0)
            add_record(records,
                       (struct rank_record){launch_of(mark.run.name, mark.run.key), mark.run.step,
                                            mark.rank, mark.run.starter, (int64_t)mark.rank + 1,
                                            mark.kind == IDLE_MARK ? IDLE : ABSENT});
    }
    free(copy);
}

static void add_profiles(struct rank_records *records, const struct run_member *members,
                         size_t count, bool by_launch)
{
    for (size_t i = 0; i < count; i++) {
        const struct identity *process = &members[i].identity;
        struct rank_record record = {.rank = process->rank,
                                     .job_size = MAX(process->job_size, (int64_t)process->rank)};
        if (by_launch) {
            record.launch = process->launch;
            record.step = process->step;
            record.starter = process->starter_rank == CCT_NO_RANK ? 0 : process->starter;
        }
        if (members[i].counts && process->rank >= 0 && (process->run[0] || !by_launch))
            add_record(records, record);
    }
    qsort(records->at + 1, records->count - 1, sizeof *records->at, compare_records);
}

void completeness_check_ranks(struct run *run, const struct listing *listing,
                              const struct run_member *members)
{
    struct rank_records records;
    run->idle_ranks = pool_raw(&run->strings, listing->marks ? listing->marks : "");
    if (!LIST_INIT(records)) {
        run->strings.failed = true;
        return;
    }
    if (run->options.ranks) {
        add_profiles(&records, members, listing->count, false);
        warn_of(run, list_missing(&run->strings, records.at + 1, records.count - 1,
                                  run->options.ranks, INT64_MAX));
        table_restart(&records.table);
    }
    add_marks(&records, run->idle_ranks);
    add_profiles(&records, members, listing->has_whole_runs ? listing->count : 0, true);
    for (uint32_t first = 1, end = 1; first < records.count; first = end) {
        while (end < records.count && records.at[end].launch == records.at[first].launch)
            end++;
        check_launch(run, records.at + first, end - first);
    }
    run->strings.failed |= records.table.failed;
    table_free(&records.table);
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
