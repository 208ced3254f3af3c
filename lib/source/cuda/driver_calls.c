/* Classifies driver callbacks by name. */
#include "lib/source/cuda/driver_calls.h"

#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/process/settings.h"

#include <fnmatch.h>
#include <stdio.h>

struct driver_call driver_calls[MAX_CALLBACK_ID];
static struct cct_lock lock;

/* The first match decides. A copy's direction comes from its decoder or its records. */
static const struct {
    const char *pattern;
    enum cct_kind kind;
} meanings[] = {
    {"cuLaunch@(|Kernel|KernelEx|CooperativeKernel*|Grid|GridAsync)", CCT_KERNEL},
    {"cuGraphLaunch?(WithArguments)", CCT_GRAPH},
    {"cuGraphAdd*Node", CCT_GRAPH_NODE},
    {"cuMemcpy*", CCT_COPY_D2D},
    {"cuMemsetD*", CCT_MEMSET},
    {"cuMem?(DiscardAnd)Prefetch*", CCT_PREFETCH},
    {"cuMem@(AllocHost|HostAlloc|HostRegister)", CCT_PINNED_ALLOC},
    {"cuMem@(FreeHost|HostUnregister)", CCT_PINNED_FREE},
    {"cuMemAlloc?(Pitch|Managed|Async|FromPoolAsync)", CCT_ALLOC},
    {"cu@(Mem|Array|Array3D|MipmappedArray)Create", CCT_ALLOC},
    {"cuMem@(Free|FreeAsync|Release)", CCT_FREE},
    {"cu?(Mipmapped)ArrayDestroy", CCT_FREE},
    {"cu@(Ctx|Stream|Event)Synchronize", CCT_SYNC},
    {"cu@(Module|Library|Func)Load*", CCT_COMPILE},
    {"cuLink@(AddData|AddFile|Complete)", CCT_COMPILE},
};

/* Every suffix starts with an underscore, and no name has one inside. */
void api_name(char name[MAX_API_NAME], const char *full_name)
{
    size_t length = strspn(full_name, "_");
    length += strcspn(full_name + length, "_");
    snprintf(name, MAX_API_NAME, "%.*s", (int)length, full_name);
}

static bool matches(const struct driver_call *call, const char *pattern)
{
    return fnmatch(pattern, call->name, FNM_EXTMATCH) == 0;
}

static enum call_role classify(struct driver_call *call, uint32_t id, const char *full_name)
{
    api_name(call->name, full_name);
    call->per_thread = strstr(full_name, "_ptsz") != NULL;
    call->is_async = matches(call, "*Async");
    call->decode = transfer_decoder(id) ? transfer_decoder(id) : memory_decoder(id);
    call->map = mapping_decoder(id);
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
        if (!matches(call, meanings[i].pattern))
            continue;
        call->kind = meanings[i].kind;
        bool needs_sizes = call->kind == CCT_COPY_D2D || call->kind == CCT_MEMSET;
        call->expands = call->kind == CCT_GRAPH || (needs_sizes && !call->decode) ||
                        matches(call, "*MultiDevice");
        call->is_launch = call->kind == CCT_KERNEL && !call->expands && !call->decode && !call->map;
        return CALL_OPERATES;
    }
    if (matches(call, "cu@(CtxDestroy|DevicePrimaryCtxReset|DevicePrimaryCtxRelease)"))
        return CALL_TEARS_DOWN;
    if (matches(call, "cuProfiler@(Start|Stop)") && settings()->window.from_profiler_start)
        return matches(call, "*Start") ? CALL_STARTS_PROFILER : CALL_STOPS_PROFILER;
    return call->map ? CALL_MAPS : CALL_IGNORED;
}

/* Apart, so that a known call saves no registers for it. */
__attribute__((noinline)) static const struct driver_call *classify_once(uint32_t id,
                                                                         const char *full_name)
{
    gated_lock(&lock);
    if (driver_calls[id].role == CALL_UNCLASSIFIED)
        driver_calls[id].role = classify(&driver_calls[id], id, full_name);
    gated_unlock(&lock);
    return &driver_calls[id];
}

const struct driver_call *driver_call(uint32_t id, const char *full_name)
{
    static const struct driver_call unknown = {.role = CALL_IGNORED};
    if (id < MAX_CALLBACK_ID && driver_calls[id].role != CALL_UNCLASSIFIED)
        return &driver_calls[id];
    return id < MAX_CALLBACK_ID && full_name ? classify_once(id, full_name) : &unknown;
}
