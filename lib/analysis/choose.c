/* Copies of one file in one directory are different processes; elsewhere they are the same. */
#include "lib/analysis/choose.h"

#include "cct/terms.h"
#include "lib/analysis/selection.h"

#include <string.h>

/* Where a process was first met: in which directory or merged file. */
struct sighting {
    uint64_t start_unix_ns;
    uint64_t start_monotonic_ns;
    uint64_t pid;
    const char *source;
    /* Its record among the chosen. */
    uint32_t choice;
};

struct choosing {
    struct run *run;
    const struct cct_listing *listing;
    struct chosen *chosen;
    TABLE_OF(struct sighting) sightings;
    TABLE_OF(struct cct_place) places;
};

enum {
    UNREADABLE = -1
};

/* Both counts only grow while a process runs. */
static int64_t count_events(struct cct_place place)
{
    struct cct_profile profile;
    struct cct_error error;
    int64_t events = cct_profile_read(&profile, place, &error) ? 0 : UNREADABLE;
    for (uint32_t i = 1; events != UNREADABLE && i < profile.counts[CCT_ROWS]; i++) {
        const struct cct_row *row = &profile.rows[i];
        struct cct_term terms[CCT_MAX_TERMS];
        int count = cct_terms_of(&profile, row, cct_copied_gauge(&profile, row), terms);
        for (const struct cct_term *term = terms; term < terms + count; term++) {
            if (term->metric == profile.builtins[CCT_M_OPERATIONS] ||
                term->metric == profile.builtins[CCT_M_TIMED_OPERATIONS])
                combine_into(&events, CCT_SUM, cct_term_value(term, row));
        }
    }
    cct_profile_free(&profile);
    return events;
}

/* How far the process had come in this copy. Of a finished one only the chunks are checked. */
static int64_t progress_of(struct cct_place place)
{
    struct cct_mapping mapping;
    struct cct_error error;
    int64_t progress = UNREADABLE;
    if (cct_mapping_open(&mapping, place, &error) &&
        cct_mapping_extend(&mapping, mapping.header->size, &error))
        progress = mapping.header->finished ? INT64_MAX : count_events(place);
    cct_mapping_close(&mapping);
    return progress;
}

static void keep_better_copy(const struct choosing *choosing, size_t *chosen, size_t other)
{
    int64_t progress = progress_of(choosing->listing->places[*chosen]);
    if (progress < INT64_MAX && progress_of(choosing->listing->places[other]) > progress)
        *chosen = other;
}

/* As when a merged file lies among its sources, or a directory is given twice. */
static bool is_repeated(struct choosing *choosing, size_t index, const struct cct_header *header)
{
    struct cct_place place = choosing->listing->places[index];
    struct names *names = &choosing->run->names;
    size_t length = place.offset ? strlen(place.path) : (size_t)(basename(place.path) - place.path);
    struct sighting sighting = {header->start_unix_ns, header->start_monotonic_ns, header->pid,
                                names_format(names, "%.*s", (int)length, place.path),
                                choosing->chosen->count};
    uint32_t first = table_add(&choosing->sightings.table, &sighting);
    uint32_t places = choosing->places.count;
    table_add(&choosing->places.table,
              &(struct cct_place){names_raw(names, place.path), place.offset});
    bool repeated = first && (choosing->sightings.at[first].source != sighting.source ||
                              choosing->places.count == places);
    if (!repeated)
        return false;
    const struct sighting *earlier = &choosing->sightings.at[first];
    run_warn(choosing->run, names_format(names, "%s has processes that %s has too; they count once",
                                         sighting.source, earlier->source));
    keep_better_copy(choosing, &choosing->chosen->at[earlier->choice], index);
    return true;
}

static bool is_chosen(struct choosing *choosing, size_t index)
{
    struct cct_mapping mapping;
    struct cct_error error;
    bool chosen = !cct_mapping_open(&mapping, choosing->listing->places[index], &error) ||
                  (selection_has(choosing->run->options.ranks, mapping.header->rank) &&
                   !is_repeated(choosing, index, mapping.header));
    cct_mapping_close(&mapping);
    return chosen;
}

bool choose_profiles(struct chosen *chosen, struct run *run, const struct cct_listing *listing,
                     struct cct_error *error)
{
    struct choosing choosing = {.run = run, .listing = listing, .chosen = chosen};
    if (!selection_check(run->options.ranks, error) ||
        !selection_check(run->options.threads, error))
        return false;
    bool whole = LIST_INIT(*chosen) && TABLE_INIT(choosing.sightings, pid) &&
                 TABLE_INIT(choosing.places, offset);
    for (size_t i = 0; whole && i < listing->count; i++)
        whole = !is_chosen(&choosing, i) || table_add(&chosen->table, &i);
    whole &= !choosing.places.table.failed;
    table_free(&choosing.sightings.table);
    table_free(&choosing.places.table);
    if (!whole)
        return cct_fail(error, "out of memory");
    return chosen->count > 1 || !run->options.ranks ||
           cct_fail(error, "no process has the rank %s; `gpucct report --view ranks` lists them",
                    run->options.ranks);
}
