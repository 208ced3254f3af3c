/* Sorts the entries twice: by process to find copies, and by starter to find other runs. */
#include "lib/common/directory/run_members.h"

#include "cct/read/reader.h"
#include "cct/read/row_metrics.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    UNREADABLE = -1
};

/* Rows, operations and their times only grow in number while a process runs. */
static int64_t count_events(const struct cct_profile *profile)
{
    uint64_t events = profile->counts[CCT_ROWS];
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        const struct cct_row *row = &profile->rows[i];
        struct cct_term terms[CCT_MAX_TERMS];
        int count = cct_terms_of(profile, row, cct_copied_gauge(profile, row), terms);
        for (const struct cct_term *term = terms; term < terms + count; term++) {
            if (term->metric == profile->builtins[CCT_M_OPERATIONS] ||
                term->metric == profile->builtins[CCT_M_TIMED_OPERATIONS])
                events += (uint64_t)cct_term_value(term, row);
        }
    }
    return (int64_t)(events % (INT64_MAX / 4));
}

/* How far the process had come in this copy. Exit handlers may record after it has finished. */
static int64_t progress_of(struct cct_entry *entry)
{
    struct cct_profile profile;
    struct cct_error ignored;
    entry->is_unreadable = !cct_profile_read(&profile, entry->place, &ignored);
    if (entry->is_unreadable)
        return UNREADABLE;
    int64_t progress =
        4 * count_events(&profile) + (profile.header.finished ? 2 : 0) + !profile.has_damaged_trace;
    cct_profile_free(&profile);
    return progress;
}

static int compare_processes(const void *left, const void *right)
{
    const struct cct_entry *a = *(struct cct_entry *const *)left;
    const struct cct_entry *b = *(struct cct_entry *const *)right;
    int order = ORDER(a->identity.process, b->identity.process);
    return order ? order : ORDER(a, b);
}

static bool is_copy(const struct cct_entry *entry, const struct cct_entry *other)
{
    return !entry->better && cct_identities_are_equal(&entry->identity, &other->identity);
}

static bool are_neighbours(struct cct_place a, struct cct_place b)
{
    size_t length = (size_t)(basename(a.path) - a.path);
    return !a.offset && !b.offset && basename(b.path) == b.path + length &&
           strncmp(a.path, b.path, length) == 0;
}

/*
 * Of the first entry and its copies among the others, the earliest of the best stays. So does one
 * that cannot be read and lies right beside that: it repairs nothing, and its reader names it.
 */
static void keep_best_copy(struct cct_entry **sorted, size_t count)
{
    struct cct_entry *best = sorted[0];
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
            !(sorted[i]->is_unreadable && are_neighbours(sorted[i]->place, best->place)))
            sorted[i]->better = best;
    }
}

/* A directory's own run comes before those of a merged file that lies in it. */
static int compare_recency(const struct cct_entry *a, const struct cct_entry *b)
{
    int order = ORDER(a->place.offset != 0, b->place.offset != 0);
    order = order ? order : ORDER(b->identity.start_unix_ns, a->identity.start_unix_ns);
    return order ? order : ORDER(a, b);
}

static int order_starters(const struct cct_identity *a, const struct cct_identity *b)
{
    int order = ORDER(!a->run[0], !b->run[0]);
    order = order ? order : ORDER(a->launch, b->launch);
    return order ? order : ORDER(a->starter_rank, b->starter_rank);
}

static int compare_starters(const void *left, const void *right)
{
    const struct cct_entry *a = *(struct cct_entry *const *)left;
    const struct cct_entry *b = *(struct cct_entry *const *)right;
    int order = order_starters(&a->identity, &b->identity);
    return order ? order : compare_recency(a, b);
}

static void leave_out_earlier_runs(struct cct_entry **sorted, size_t count, bool adds_runs)
{
    const struct cct_entry *latest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->identity.run[0] && (!latest || compare_recency(sorted[i], latest) < 0))
            latest = sorted[i];
    }
    qsort(sorted, count, sizeof(struct cct_entry *), compare_starters);
    for (size_t i = 0, first = 0; latest && i < count; i++) {
        struct cct_entry *entry = sorted[i];
        first = order_starters(&entry->identity, &sorted[first]->identity) ? i : first;
        const struct cct_entry *rival =
            entry->identity.launch == latest->identity.launch ? sorted[first] : latest;
        if (cct_identities_are_apart(&entry->identity, &rival->identity))
            entry->later = rival;
        entry->counts = !entry->later || adds_runs || entry->place.path == latest->place.path;
    }
}

/* Damage can make a file look like another run's. Without a run it counts, and its reader names it.
 */
static void choose_run(struct cct_entry **sorted, size_t count, bool adds_runs)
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

static void leave_out_copies(struct cct_entry **sorted, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->counts)
            sorted[kept++] = sorted[i];
    }
    qsort(sorted, kept, sizeof(struct cct_entry *), compare_processes);
    for (size_t i = 0; i < kept; i++) {
        if (!sorted[i]->better && !sorted[i]->is_unreadable)
            keep_best_copy(sorted + i, kept - i);
        sorted[i]->counts = !sorted[i]->better;
    }
}

struct cct_entry *cct_roster(const struct cct_listing *listing)
{
    struct cct_entry *entries = calloc(listing->count + 1, sizeof *entries);
    struct cct_entry **sorted = calloc(listing->count + 1, sizeof(struct cct_entry *));
    size_t count = 0;
    for (size_t i = 0; entries && sorted && i < listing->count; i++) {
        entries[i] = (struct cct_entry){.place = listing->places[i], .counts = true};
        entries[i].has_header = cct_identity_read(&entries[i].identity, entries[i].place);
        if (entries[i].has_header)
            sorted[count++] = &entries[i];
    }
    if (!sorted) {
        free(entries);
        return NULL;
    }
    choose_run(sorted, count, listing->adds_runs);
    leave_out_copies(sorted, count);
    free(sorted);
    return entries;
}

bool cct_list_processes(struct cct_listing *listing, const char *path, struct cct_error *error)
{
    if (!cct_list_profiles(listing, path, error))
        return false;
    struct cct_entry *entries = cct_roster(listing);
    if (!entries)
        return cct_fail(error, "out of memory");
    size_t listed = listing->count;
    listing->count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (entries[i].counts)
            listing->places[listing->count++] = entries[i].place;
    }
    free(entries);
    return true;
}
