/* A verdict is given only if it is safe: what is left open makes the path partial. */
#include "lib/runtime/capture/frame_step.h"

#include "lib/runtime/capture/fiber_start.h"
#include "lib/runtime/capture/frame_pointer.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/python/interpreter.h"

bool frame_step_over_signal(struct origin *frame, uintptr_t *link, struct probe *probe)
{
    const ucontext_t *context = (const ucontext_t *)(frame->sp + SIGNAL_CONTEXT_OFFSET);
    return probe_read(probe, (uintptr_t)&CONTEXT_PC(*context), &frame->pc) &&
           probe_read(probe, (uintptr_t)&CONTEXT_SP(*context), &frame->sp) &&
           probe_read(probe, (uintptr_t)&CONTEXT_FP(*context), &frame->fp) &&
           probe_read(probe, (uintptr_t)&CONTEXT_LINK(*context), link);
}

static bool is_code(struct walk *walk, uintptr_t address)
{
    const struct code_map *map = &walk->sites->code;
    return code_map_has(map, address) ||
           (probe_copy(&(struct probe){0}, address, &(uint8_t){0}, 1) &&
            walk_update_code_map(walk) && code_map_has(map, address));
}

/* The interpreter calls its own JIT's code, for which Python's frames stand. */
static bool may_be_pythons(struct walk *walk, struct origin frame)
{
    struct dl_phdr_info caller;
    if (!python.layout)
        return false;
    do {
        struct frame_rule rule = frame_pointer_rule(walk, &frame);
        if (rule.base == FRAME_UNUSUAL || !frame_step_to_caller(&frame, rule, 0, &walk->probe))
            return true;
    } while (!loader_find(frame.pc - 1, &caller));
    return python_owns(&caller, frame.pc - 1);
}

/* V8 maps its built-in functions a second time, near the code that it generates. */
static bool describe_twin(struct sites *sites, uintptr_t address, struct site *site)
{
    uintptr_t twin = code_map_twin(&sites->code, address);
    struct site original;
    if (!twin || !sites_describe(sites, twin + 1, false, &original) ||
        !cct_frame_has_module(original.frame))
        return false;
    site->frame = original.frame;
    return true;
}

/* Anything else outside the modules is rubbish, and stays an absolute address. */
static bool describe_if_generated(struct walk *walk, const struct origin *frame, bool exact,
                                  struct site *site)
{
    struct sites *sites = walk->sites;
    uintptr_t address = exact ? frame->pc : frame->pc - 1;
    if (loader_is_stuck() || may_be_pythons(walk, *frame) || !is_code(walk, address))
        return true;
    site->code = CODE_GENERATED;
    if (!describe_twin(sites, address, site))
        site->frame = sites_generated_frame(sites, address);
    return site->frame != 0;
}

bool frame_describe(struct walk *walk, const struct origin *frame, bool exact, struct site *site)
{
    *site = (struct site){
        .pc = frame->pc, .frame = cct_make_frame(CCT_NO_MODULE, frame->pc), .code = CODE_PLANTED};
    if (frame->pc && !is_poison(frame->pc) && !sites_describe(walk->sites, frame->pc, exact, site))
        return false;
    site->sp = frame->sp;
    if (site->code == CODE_UNKNOWN && !describe_if_generated(walk, frame, exact, site))
        return false;
    /* An interrupted function may not have set its frame pointer yet. */
    if (exact || site->code <= CODE_UNKNOWN)
        return true;
    struct frame_rule rule =
        site->code == CODE_PLANTED ? NO_FRAME_RULE : frame_pointer_rule(walk, frame);
    if (rule.base != FRAME_UNUSUAL) {
        site->rule = rule;
    } else if (site->code != CODE_GENERATED && is_first_frame_of_fiber(walk, frame)) {
        site->rule = (struct frame_rule){.base = FRAME_OUTERMOST};
        site->role = site->code == CODE_PLANTED ? SITE_STARTUP : site->role;
    }
    return true;
}
