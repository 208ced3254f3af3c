/*
 * A call site names the function that was called. If the next frame is another's, that function
 * jumped away: follow its jumps for as long as only one of them can have led to the next frame.
 */
#include "lib/analysis/symbols/tail_calls.h"

#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/util/construct_name.h"

#include <string.h>

enum {
    /* Ends the search where functions jump to one another in a circle. */
    MAX_VISITS = 256
};

enum reach {
    NEVER,
    /* By an indirect jump, or through code without debug information. */
    PERHAPS,
    BY_KNOWN_JUMPS,
};

struct search {
    struct call_sites *calls;
    /* The callee's name and frame. A GPU call has no frame. */
    const char *function;
    cct_frame frame;
    unsigned visits;
};

static cct_frame target_of(struct search *search, uint32_t site)
{
    return call_sites_target(search->calls, site, search->frame);
}

static struct tail_caller function_at(struct symbols *symbols, cct_frame frame)
{
    struct resolved_frame resolved = symbols_resolve(symbols, frame);
    const struct source_frame *source = &symbols->run->known.sources.at[resolved.first];
    return (struct tail_caller){resolved.named ? source->function : NULL, resolved.module, 0,
                                source->definition};
}

static bool is_callee(struct search *search, cct_frame target)
{
    struct symbols *symbols = search->calls->symbols;
    struct tail_caller called = function_at(symbols, target);
    if (called.function != search->function || !search->frame)
        return called.function == search->function;
    struct tail_caller callee = function_at(symbols, search->frame);
    return !definitions_differ(&symbols->run->strings, &called.definition, &callee.definition);
}

static bool seeks_openmp(const struct search *search)
{
    return !search->frame && strcmp(search->function, OPENMP_RUNTIME) == 0;
}

/* Names are compared, so that a function is one with its clones and its cold part. */
static bool calls_callee(struct search *search, uint32_t site)
{
    cct_frame target = target_of(search, site);
    if (target)
        return is_callee(search, target);
    /* A GPU call's symbol may have a suffix, as cuMemAlloc_v2 has. */
    const char *symbol = call_sites_symbol(search->calls, site);
    if (seeks_openmp(search))
        return is_openmp_runtime(symbol, NULL);
    size_t length = strlen(search->function);
    return symbol && strncmp(symbol, search->function, length) == 0 &&
           (!symbol[length] || (symbol[length] == '_' && !search->frame));
}

static enum reach reach_of(struct search *search, uint32_t site)
{
    if (calls_callee(search, site))
        return BY_KNOWN_JUMPS;
    if (++search->visits > MAX_VISITS)
        return PERHAPS;
    struct function_calls function = call_sites_around(search->calls, target_of(search, site));
    enum reach best = function.lists_all_tail_calls ? NEVER : PERHAPS;
    for (uint32_t i = function.first; i < function.end && best != BY_KNOWN_JUMPS; i++) {
        enum reach reach = search->calls->sites.at[i].is_tail ? reach_of(search, i) : NEVER;
        best = reach > best ? reach : best;
    }
    return best;
}

/* The one jump by which the function at `frame` can have reached the callee, or 0. */
static uint32_t only_jump(struct search *search, cct_frame frame)
{
    struct function_calls function = call_sites_around(search->calls, frame);
    uint32_t only = 0;
    for (uint32_t i = function.first; function.lists_all_tail_calls && i < function.end; i++) {
        if (!search->calls->sites.at[i].is_tail || reach_of(search, i) == NEVER)
            continue;
        if (only)
            return 0;
        only = i;
    }
    return only;
}

static struct tail_caller twin_at(struct call_sites *calls, uint32_t site, cct_frame target)
{
    struct tail_caller function = function_at(calls->symbols, target);
    const char *twins = symbols_resolve(calls->symbols, target).twins;
    if (!twins)
        return function;
    struct defined_function twin = call_sites_twin(calls, site, target);
    return (struct tail_caller){twin.name ? twin.name : twins, function.module, 0, twin.definition};
}

/*
 * A function whose code was not found is in a third module. It may be the next frame's under
 * another name, but a GPU call has no other name.
 */
static struct tail_caller called_by(struct search *search, uint32_t site)
{
    struct symbols *symbols = search->calls->symbols;
    cct_frame target = target_of(search, site);
    if (target)
        return twin_at(search->calls, site, target);
    struct call_site *call = &search->calls->sites.at[site];
    if (!call->origin.addr || search->frame)
        return (struct tail_caller){0};
    struct module_file *file = symbols_file(symbols, call->frame);
    struct defined_function function = debug_info_describe(&file->debug, &call->origin);
    return (struct tail_caller){function.name, .definition = function.definition};
}

static uint32_t follow_jumps(struct search *search, uint32_t site, struct tail_caller *found,
                             uint32_t count)
{
    while (site && count < MAX_TAIL_CALLS && !calls_callee(search, site)) {
        struct tail_caller function = called_by(search, site);
        if (!function.function)
            break;
        search->visits = 0;
        site = only_jump(search, target_of(search, site));
        function.jump = search->calls->sites.at[site].frame;
        found[count++] = function;
        /* Clang leaves some indirect jumps off its lists, so being the only one is not enough. */
        search->visits = 0;
        if (site && reach_of(search, site) != BY_KNOWN_JUMPS)
            break;
    }
    return count;
}

static struct search search_for(struct call_sites *calls, struct callee callee)
{
    return (struct search){
        .calls = calls,
        .function = callee.api ? callee.api : function_at(calls->symbols, callee.frame).function,
        .frame = callee.frame,
    };
}

/* Clang lists no call of the OpenMP runtime, so nothing is proved by the lack of one. */
uint32_t tail_calls_between(struct call_sites *calls, cct_frame caller, struct callee callee,
                            struct tail_caller found[MAX_TAIL_CALLS])
{
    uint32_t site = call_sites_find(calls, caller);
    if (!site)
        return 0;
    struct search search = search_for(calls, callee);
    if (!search.function || (reach_of(&search, site) == NEVER && !seeks_openmp(&search)))
        return 0;
    return follow_jumps(&search, site, found, 0);
}

uint32_t tail_calls_from(struct call_sites *calls, cct_frame start, struct callee callee,
                         struct tail_caller found[MAX_TAIL_CALLS])
{
    struct search search = search_for(calls, callee);
    uint32_t site = search.function && !is_callee(&search, start) ? only_jump(&search, start) : 0;
    search.visits = 0;
    if (!site || reach_of(&search, site) != BY_KNOWN_JUMPS)
        return 0;
    found[0] = function_at(calls->symbols, start);
    found[0].jump = calls->sites.at[site].frame;
    return found[0].function ? follow_jumps(&search, site, found, 1) : 0;
}
