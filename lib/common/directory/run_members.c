/* Sorts the members twice: by process to find copies, and by starter to find other runs. */
#include "lib/common/directory/run_members.h"

#include "cct/base/compare.h"
#include "cct/read/reader.h"
#include "cct/read/row_metrics.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNREADABLE = -1
};

/* Rows, operations and their times only grow in number while a process runs. */
static int64_t count_events(const struct cct_profile *profile)
{
    struct cct_row_metrics last = {0};
    uint64_t events = profile->counts[CCT_ROWS];
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        struct cct_value values[CCT_MAX_ROW_METRICS];
        for (int j = cct_row_values(profile, &profile->rows[i], &last, values); j-- > 0;) {
            if (values[j].metric == profile->builtins[CCT_M_OPERATIONS] ||
                values[j].metric == profile->builtins[CCT_M_TIMED_OPERATIONS])
                events += (uint64_t)values[j].value;
        }
    }
    return (int64_t)(events % (INT64_MAX / 4));
}

/* Exit handlers may record after the process has finished. */
int64_t profile_progress(struct cct_place place)
{
    struct cct_profile profile;
    struct cct_error ignored;
    if (!cct_profile_read(&profile, place, &ignored))
        return UNREADABLE;
    int64_t progress = 4 * count_events(&profile) + (profile.header.finished ? 2 : 0) +
                       !profile.has_damaged_timeline;
    cct_profile_free(&profile);
    return progress;
}

static int64_t progress_of(struct run_member *member)
{
    int64_t progress = member->survey ? member->survey->progress : profile_progress(member->place);
    member->is_unreadable = progress == UNREADABLE;
    return progress;
}

static int compare_processes(const void *left, const void *right)
{
    const struct run_member *a = *(struct run_member *const *)left;
    const struct run_member *b = *(struct run_member *const *)right;
    int order = COMPARE(a->identity.process, b->identity.process);
    return order ? order : COMPARE(a, b);
}

static bool is_copy(const struct run_member *member, const struct run_member *other)
{
    return !member->better && identities_are_equal(&member->identity, &other->identity);
}

static bool are_neighbours(const struct run_member *member, const struct run_member *other)
{
    struct cct_place a = member->place;
    struct cct_place b = other->place;
    if (member->survey && other->survey && member->survey->directory != other->survey->directory)
        return false;
    size_t length = (size_t)(basename(a.path) - a.path);
    return !a.offset && !b.offset && basename(b.path) == b.path + length &&
           strncmp(a.path, b.path, length) == 0;
}

/*
 * Of the first member and its copies among the others, the earliest of the best stays. So does one
 * that cannot be read and lies right beside that: it repairs nothing, and its reader names it.
 */
static void keep_best_copy(struct run_member **sorted, size_t count)
{
    struct run_member *best = sorted[0];
    int64_t most = INT64_MIN;
    size_t end = 1;
    for (; end < count && sorted[end]->identity.process == best->identity.process; end++) {
        if (!is_copy(sorted[end], best))
            continue;
        most = most == INT64_MIN ? progress_of(best) : most;
        int64_t progress = progress_of(sorted[end]);
        best = progress > most ? sorted[end] : best;
        most = progress > most ? progress : most;
    }
    for (size_t i = 0; i < end; i++) {
        if (sorted[i] != best && is_copy(sorted[i], best) &&
            !(sorted[i]->is_unreadable && are_neighbours(sorted[i], best)))
            sorted[i]->better = best;
    }
}

/* A directory's own run comes before those of a merged file that lies in it. */
static int compare_recency(const struct run_member *a, const struct run_member *b)
{
    int order = COMPARE(a->place.offset != 0, b->place.offset != 0);
    order = order ? order : COMPARE(b->identity.start_unix_ns, a->identity.start_unix_ns);
    return order ? order : COMPARE(a, b);
}

static int order_starters(const struct identity *a, const struct identity *b)
{
    int order = COMPARE(!a->run[0], !b->run[0]);
    order = order ? order : COMPARE(a->launch, b->launch);
    return order ? order : COMPARE(a->starter_rank, b->starter_rank);
}

static int compare_starters(const void *left, const void *right)
{
    const struct run_member *a = *(struct run_member *const *)left;
    const struct run_member *b = *(struct run_member *const *)right;
    int order = order_starters(&a->identity, &b->identity);
    return order ? order : compare_recency(a, b);
}

static void leave_out_earlier_runs(struct run_member **sorted, size_t count, bool adds_runs)
{
    const struct run_member *latest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->identity.run[0] && (!latest || compare_recency(sorted[i], latest) < 0))
            latest = sorted[i];
    }
    qsort(sorted, count, sizeof(struct run_member *), compare_starters);
    for (size_t i = 0, first = 0; latest && i < count; i++) {
        struct run_member *member = sorted[i];
        first = order_starters(&member->identity, &sorted[first]->identity) ? i : first;
        const struct run_member *rival =
            member->identity.launch == latest->identity.launch ? sorted[first] : latest;
        if (identities_are_apart(&member->identity, &rival->identity))
            member->later = rival;
        member->counts = !member->later || adds_runs || member->place.path == latest->place.path;
    }
}

/* Damage can make a file look like another run's. Without a run it counts, and its reader names it.
 */
static void select_run(struct run_member **sorted, size_t count, bool adds_runs)
{
    leave_out_earlier_runs(sorted, count, adds_runs);
    size_t kept = 0;
    while (kept < count && sorted[kept]->counts)
        kept++;
    if (kept == count)
        return;
    for (size_t i = 0; i < count; i++) {
        struct cct_profile profile;
        struct cct_error ignored;
        if (!cct_profile_read(&profile, sorted[i]->place, &ignored))
            sorted[i]->identity.run[0] = '\0';
        cct_profile_free(&profile);
        sorted[i]->later = NULL;
        sorted[i]->counts = true;
    }
    leave_out_earlier_runs(sorted, count, adds_runs);
}

static void leave_out_copies(struct run_member **sorted, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->counts)
            sorted[kept++] = sorted[i];
    }
    qsort(sorted, kept, sizeof(struct run_member *), compare_processes);
    for (size_t i = 0; i < kept; i++) {
        if (!sorted[i]->better && !sorted[i]->is_unreadable)
            keep_best_copy(sorted + i, kept - i);
        sorted[i]->counts = !sorted[i]->better;
    }
}

static void identify(struct run_member *member, const struct listing *listing, size_t index)
{
    *member = (struct run_member){.place = listing->places[index], .counts = true};
    if (index >= listing->surveyed) {
        member->has_header = identity_read(&member->identity, member->place);
        return;
    }
    member->survey = &listing->surveys[index];
    member->identity = member->survey->identity;
    member->has_header = member->survey->has_header;
}

struct run_member *list_run_members(const struct listing *listing)
{
    struct run_member *members = calloc(listing->count + 1, sizeof *members);
    struct run_member **sorted = calloc(listing->count + 1, sizeof(struct run_member *));
    size_t count = 0;
    for (size_t i = 0; members && sorted && i < listing->count; i++) {
        identify(&members[i], listing, i);
        if (members[i].has_header)
            sorted[count++] = &members[i];
    }
    if (!sorted) {
        free(members);
        return NULL;
    }
    select_run(sorted, count, listing->adds_runs);
    leave_out_copies(sorted, count);
    free(sorted);
    return members;
}

bool list_processes(struct listing *listing, const char *path, struct cct_error *error)
{
    if (!list_profiles(listing, path, error))
        return false;
    struct run_member *members = list_run_members(listing);
    if (!members)
        return cct_fail(error, "out of memory");
    size_t listed = listing->count;
    listing->count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (members[i].counts)
            listing->places[listing->count++] = members[i].place;
    }
    free(members);
    return true;
}
