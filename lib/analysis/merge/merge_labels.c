/* Names kernels and data as views show them: a loop's labels as one, and functors by their types.
 */
#include "lib/analysis/merge/merge.h"

#include "cct/base/words.h"
#include "lib/analysis/merge/functor_names.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/common/text/numbered.h"

#include <stdlib.h>

/* A process keeps a loop's first labels whole, until it has seen that their numbers count. */
void merge_find_counters(struct merge *merge)
{
    const struct cct_profile *profile = merge->profile;
    for (uint32_t i = merge->operations.count; i < profile->counts[CCT_OPERATIONS]; i++) {
        const char *name = profile->strings + profile->operations[i].kernel;
        if (!strstr(name, ANY_NUMBER))
            continue;
        const struct cct_map_value *known = cct_map_find(&merge->counters, family_of(name), 0);
        uint32_t places = known ? known->id : 0;
        for (struct name_number at = {0}; (at = next_number(name, at)).start;)
            places |= (uint32_t)is_counter(name, at) << at.place;
        if (places)
            merge->operations.table.failed |= !cct_map_put(&merge->counters, family_of(name), 0,
                                                           (struct cct_map_value){.id = places});
    }
}

/* NULL unless it is one of a loop's labels. */
static const char *without_counters(const struct merge *merge, const char *name)
{
    const struct cct_map_value *known =
        merge->counters.count ? cct_map_find(&merge->counters, family_of(name), 0) : NULL;
    size_t size = known ? strlen(name) * strlen(ANY_NUMBER) + 1 : 0;
    char *room = known ? malloc(size) : NULL;
    const char *folded =
        room ? pool_text(&merge->run->strings, replace_numbers(room, size, name, known->id)) : NULL;
    free(room);
    return folded;
}

const char *merge_kernel_name(const struct merge *merge, cct_string stored)
{
    struct string_pool *strings = &merge->run->strings;
    const char *name = merge->profile->strings + stored;
    const char *shown = without_counters(merge, name);
    if (!shown)
        shown = functor_name(strings, name);
    return shown ? shown : namesakes_add_kernel(merge->run, name);
}

static bool is_on_data(const char *placeholder)
{
    for (enum cct_kind kind = 0; kind < CCT_KIND_COUNT; kind++) {
        if ((cct_kind_is_copy(kind) || kind == CCT_MEMSET || kind == CCT_ALLOC ||
             kind == CCT_PINNED_ALLOC) &&
            strcmp(placeholder, cct_kinds[kind].placeholder) == 0)
            return true;
    }
    return false;
}

void merge_name_leaf(const struct merge *merge, struct run_leaf *leaf, cct_string stored)
{
    const char *name = merge->profile->strings + stored;
    leaf->kernel = leaf->label = pool_text(&merge->run->strings, "");
    if (!name[0])
        return;
    if (!is_on_data(leaf->placeholder)) {
        leaf->kernel = merge_kernel_name(merge, stored);
        return;
    }
    const char *folded = without_counters(merge, name);
    leaf->label = folded ? folded : pool_text(&merge->run->strings, name);
}
