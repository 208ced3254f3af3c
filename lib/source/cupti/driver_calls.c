/* Classifies driver callbacks by name. */
#include "lib/source/cupti/driver_calls.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

struct driver_call driver_calls[MAX_CALLBACK_ID];

/* The first match decides. A copy's direction comes from its decoder or its records. */
static const struct {
    const char *pattern;
    enum cct_kind kind;
} meanings[] = {
    {"cuLaunch@(|Kernel|KernelEx|CooperativeKernel*|Grid|GridAsync)", CCT_KERNEL},
    {"cuGraphLaunch", CCT_GRAPH},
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
};

/* False if there is no such id. Every suffix starts with an underscore, and no name has one inside.
 */
static bool api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id, char name[MAX_API_NAME])
{
    const char *full = NULL;
    if (cupti.GetCallbackName(domain, id, &full) != CUPTI_SUCCESS || !full)
        return false;
    size_t length = strspn(full, "_");
    length += strcspn(full + length, "_");
    return snprintf(name, MAX_API_NAME, "%.*s", (int)length, full) < MAX_API_NAME;
}

static void classify(CUpti_CallbackId id, const char *name, enum cct_kind kind)
{
    struct driver_call *call = &driver_calls[id];
    memcpy(call->name, name, sizeof call->name);
    call->kind = kind;
    call->decode = transfer_decoder(id) ? transfer_decoder(id) : memory_decoder(id);
    bool needs_sizes = kind == CCT_COPY_D2D || kind == CCT_MEMSET;
    call->expands =
        kind == CCT_GRAPH || (needs_sizes && !call->decode) || strstr(name, "MultiDevice");
}

void driver_calls_classify(void)
{
    for (CUpti_CallbackId id = 1; id < MAX_CALLBACK_ID; id++) {
        char name[MAX_API_NAME] = "";
        if (!api_name(CUPTI_CB_DOMAIN_DRIVER_API, id, name))
            continue;
        for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
            if (fnmatch(meanings[i].pattern, name, FNM_EXTMATCH) == 0) {
                classify(id, name, meanings[i].kind);
                break;
            }
        }
    }
}

char *runtime_api_names(void)
{
    char *names = calloc(MAX_CALLBACK_ID, MAX_API_NAME);
    char *end = names;
    for (CUpti_CallbackId id = 1; names && id < MAX_CALLBACK_ID; id++) {
        char name[MAX_API_NAME];
        if (api_name(CUPTI_CB_DOMAIN_RUNTIME_API, id, name))
            end = stpcpy(stpcpy(end, end == names ? "" : " "), name);
    }
    return names;
}
