/* Copies of one file in one directory are different processes; elsewhere they are the same. */
#include "lib/analysis/choose.h"

#include "lib/analysis/selection.h"

#include <string.h>

/* Where a process was first met: in which directory or merged file. */
struct sighting {
    uint64_t start_unix_ns;
    uint64_t start_monotonic_ns;
    uint64_t pid;
    const char *source;
};

struct choosing {
    struct run *run;
    TABLE_OF(struct sighting) sightings;
    TABLE_OF(struct cct_place) places;
};

/* As when a merged file lies among its sources, or a directory is given twice. */
static bool is_repeated(struct choosing *choosing, struct cct_place place,
                        const struct cct_header *header)
{
    struct names *names = &choosing->run->names;
    size_t length = place.offset ? strlen(place.path) : (size_t)(basename(place.path) - place.path);
    struct sighting sighting = {header->start_unix_ns, header->start_monotonic_ns, header->pid,
                                names_format(names, "%.*s", (int)length, place.path)};
    uint32_t first = table_add(&choosing->sightings.table, &sighting);
    uint32_t places = choosing->places.count;
    table_add(&choosing->places.table,
              &(struct cct_place){names_raw(names, place.path), place.offset});
    bool repeated = first && (choosing->sightings.at[first].source != sighting.source ||
                              choosing->places.count == places);
    if (repeated)
        run_warn(choosing->run,
                 names_format(names, "%s has processes that %s has too; they count once",
                              sighting.source, choosing->sightings.at[first].source));
    return repeated;
}

static bool is_chosen(struct choosing *choosing, struct cct_place place)
{
    struct cct_mapping mapping;
    struct cct_error error;
    bool chosen = !cct_mapping_open(&mapping, place, &error) ||
                  (selection_has(choosing->run->options.ranks, mapping.header->rank) &&
                   !is_repeated(choosing, place, mapping.header));
    cct_mapping_close(&mapping);
    return chosen;
}

bool choose_profiles(struct chosen *chosen, struct run *run, const struct cct_listing *listing,
                     struct cct_error *error)
{
    struct choosing choosing = {.run = run};
    bool whole = LIST_INIT(*chosen) && TABLE_INIT(choosing.sightings, pid) &&
                 TABLE_INIT(choosing.places, offset);
    for (size_t i = 0; whole && i < listing->count; i++)
        whole = !is_chosen(&choosing, listing->places[i]) || table_add(&chosen->table, &i);
    whole &= !choosing.places.table.failed;
    table_free(&choosing.sightings.table);
    table_free(&choosing.places.table);
    if (!whole)
        return cct_fail(error, "out of memory");
    return chosen->count > 1 || !run->options.ranks ||
           cct_fail(error, "no process has the rank %s; `gpucct report --view ranks` lists them",
                    run->options.ranks);
}
