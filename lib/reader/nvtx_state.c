/* Gives for each domain what Nsight Compute's INvtxDomainInfo gives. */
#include "lib/reader/nvtx_state.h"

#include "lib/common/elf/export.h"

struct name_list {
    const char **names;
    size_t count;
};

struct gpucct_nvtx_domain {
    const char *name;
    struct name_list pushed;
    struct name_list started;
};

static bool list_ranges(struct name_list *list, struct cct_arena *arena, const struct run *run,
                        uint32_t innermost, const char *domain, enum cct_attribute_kind kind)
{
    const struct run_range *ranges = run->ranges.at;
    for (uint32_t i = innermost; i; i = ranges[i].parent)
        list->count += ranges[i].domain == domain && ranges[i].kind == kind;
    list->names = cct_arena_alloc(arena, (list->count + 1) * sizeof *list->names);
    size_t place = list->count;
    for (uint32_t i = innermost; i && list->names; i = ranges[i].parent) {
        if (ranges[i].domain == domain && ranges[i].kind == kind)
            list->names[--place] = ranges[i].name;
    }
    return list->names != NULL;
}

static bool is_first_of_domain(const struct run_range *ranges, uint32_t range)
{
    uint32_t outer = ranges[range].parent;
    while (outer && ranges[outer].domain != ranges[range].domain)
        outer = ranges[outer].parent;
    return outer == 0;
}

struct gpucct_nvtx_state *nvtx_state_make(struct cct_arena *arena, const struct run *run,
                                          uint32_t ranges)
{
    size_t count = 0;
    for (uint32_t i = ranges; i; i = run->ranges.at[i].parent)
        count += is_first_of_domain(run->ranges.at, i);
    struct gpucct_nvtx_state *state = cct_arena_alloc(arena, sizeof *state);
    struct gpucct_nvtx_domain *domains = cct_arena_alloc(arena, count * sizeof *domains);
    if (!state || !domains)
        return NULL;
    *state = (struct gpucct_nvtx_state){ranges, count, domains};
    for (uint32_t i = ranges; i; i = run->ranges.at[i].parent) {
        if (!is_first_of_domain(run->ranges.at, i))
            continue;
        const char *name = run->ranges.at[i].domain;
        struct gpucct_nvtx_domain *domain = &domains[--count];
        domain->name = name[0] ? name : "<default domain>";
        if (!list_ranges(&domain->pushed, arena, run, ranges, name, CCT_PUSHED_RANGE) ||
            !list_ranges(&domain->started, arena, run, ranges, name, CCT_STARTED_RANGE))
            return NULL;
    }
    return state;
}

EXPORTED size_t gpucct_nvtx_domain_count(const gpucct_nvtx_state_t *state)
{
    return state->domain_count;
}

EXPORTED const gpucct_nvtx_domain_t *gpucct_nvtx_domain(const gpucct_nvtx_state_t *state,
                                                        size_t index)
{
    return index < state->domain_count ? &state->domains[index] : NULL;
}

EXPORTED const char *gpucct_nvtx_domain_name(const gpucct_nvtx_domain_t *domain)
{
    return domain->name;
}

static const char *const *whole(const struct name_list *list, size_t *count)
{
    if (count)
        *count = list->count;
    return list->names;
}

EXPORTED const char *const *gpucct_nvtx_push_pop_ranges(const gpucct_nvtx_domain_t *domain,
                                                        size_t *count)
{
    return whole(&domain->pushed, count);
}

EXPORTED const char *const *gpucct_nvtx_start_end_ranges(const gpucct_nvtx_domain_t *domain,
                                                         size_t *count)
{
    return whole(&domain->started, count);
}

EXPORTED const char *gpucct_nvtx_push_pop_range(const gpucct_nvtx_domain_t *domain, size_t index)
{
    return index < domain->pushed.count ? domain->pushed.names[index] : NULL;
}

EXPORTED const char *gpucct_nvtx_start_end_range(const gpucct_nvtx_domain_t *domain, size_t index)
{
    return index < domain->started.count ? domain->started.names[index] : NULL;
}
