/*
 * Clients link with CUPTI or use dlsym, and may bring their own copy, so exporting its names from
 * here would miss most. Instead each copy's own symbols are pointed at our hooks as it is loaded.
 */
#include "lib/source/cupti/clients.h"

#include "lib/common/cuda/cupti.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/runtime/os/loader.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

static const struct claiming_function {
    const char *name;
    enum claim_kind kind;
} functions[] = {
    {"cuptiSubscribe", CLAIM_SUBSCRIPTION},
    {"cuptiSubscribe_v2", CLAIM_SHARE},
    {"cuptiFinalize", CLAIM_EVERYTHING},
    {"cuptiActivityRegisterCallbacks", CLAIM_RECORDS},
    {"cuptiActivityRegisterTimestampCallback", CLAIM_RECORDS},
    {"cuptiActivitySetAttribute", CLAIM_RECORDS},
    {"cuptiActivityEnable", CLAIM_RECORDS},
    {"cuptiActivityEnableContext", CLAIM_RECORDS},
    {"cuptiActivityEnableAndDump", CLAIM_RECORDS},
    {"cuptiActivityDisable", CLAIM_RECORDS},
    /* Counters and samples may not be had while kernels are traced. */
    {"cuptiProfilerInitialize", CLAIM_COPY},
    {"cuptiProfilerBeginSession", CLAIM_RECORDS},
    {"cuptiRangeProfilerEnable", CLAIM_RECORDS},
    {"cuptiPCSamplingEnable", CLAIM_RECORDS},
    {"cuptiPmSamplingEnable", CLAIM_COPY},
};

static void (*_Atomic notice_claim)(const struct cupti_claim *claim);

static bool asks_to_share(const struct subscriber_parameters *parameters)
{
    return parameters && parameters->size > offsetof(struct subscriber_parameters, shares) &&
           parameters->shares;
}

static bool announce(const struct hooked_call *call)
{
    const struct claiming_function *function = functions;
    while (function->name != call->function)
        function++;
    const char *client = call->caller.dlpi_name;
    struct cupti_claim claim = {function->kind, function->name,
                                client[0] ? basename(client) : program_invocation_short_name,
                                call->original};
    if (claim.kind == CLAIM_SHARE && !asks_to_share(call->arguments[3]))
        claim.kind = CLAIM_EVERYTHING;
    notice_claim(&claim);
    return false;
}

struct scan {
    unsigned long long loads_before;
    unsigned long long loads;
};

static int hook_copy(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct scan *scan = data;
    scan->loads = module->dlpi_adds;
    if (scan->loads == scan->loads_before)
        return 1;
    if (!binding_original(module, functions[0].name))
        return 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (binding_original(module, functions[i].name) &&
            !entry_hook_export(module, functions[i].name, announce))
            WARN_ONCE("cannot watch %s, so a profiler in the program may find CUPTI taken",
                      module->dlpi_name);
    }
    binding_update_imports(module, "cupti");
    return 0;
}

/* Only for constructors: then no other thread is loading, and every module has been relocated. */
static void hook_new_copies(void)
{
    static unsigned long long loads_seen;
    struct scan scan = {.loads_before = loads_seen};
    loader_visit(hook_copy, &scan);
    loads_seen = scan.loads;
}

void clients_watch(void (*notice)(const struct cupti_claim *claim))
{
    notice_claim = notice;
    hook_new_copies();
}

/* Every module is looked at, since a client may start before the copy that came with it. */
void clients_notice_library(const struct dl_phdr_info *library)
{
    (void)library;
    if (notice_claim)
        hook_new_copies();
}
