/* Applies the choice of ranks to the roster. */
#include "lib/analysis/load/select_profiles.h"

#include "lib/analysis/util/selection.h"

bool choose_profiles(struct chosen *chosen, const struct run *run, const struct run_member *entries,
                     size_t count, struct cct_error *error)
{
    if (!selection_check(run->options.ranks, error) ||
        !selection_check(run->options.threads, error))
        return false;
    bool whole = LIST_INIT(*chosen);
    for (size_t i = 0; whole && i < count; i++) {
        if (entries[i].counts &&
            (!entries[i].has_header || selection_has(run->options.ranks, entries[i].identity.rank)))
            whole = table_add(&chosen->table, &i);
    }
    if (!whole)
        return cct_fail(error, "out of memory");
    return chosen->count > 1 || !run->options.ranks ||
           cct_fail(error, "no process has the rank %s; `gpucct report --view ranks` lists them",
                    run->options.ranks);
}
