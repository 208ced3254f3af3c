/*
 * One table for every id up to CUDA 13.5, by number, since older headers lack some of the names.
 * No field is read that has moved between releases.
 */
#include "lib/source/sanitizer/events.h"

#include "lib/runtime/process/process.h"
#include "lib/source/sanitizer/memory.h"
#include "lib/source/sanitizer/work.h"

#include <stdio.h>

enum {
    DOMAINS = 14,
    IDS = 34,
    DOMAIN_ERROR_LOGGING = 13,
};

/* True if that accounts for the callback, and false to count it as a driver event as well. */
typedef bool handler(const struct callback *callback);

struct treatment {
    const char *placeholder;
    handler *handle;
    /* Where the data has a 64-bit size, or 0. */
    size_t size_offset;
};

static bool left_out(const struct callback *callback)
{
    (void)callback;
    return true;
}

static bool module_loaded(const struct callback *callback)
{
    (void)callback;
    driver_loads_module();
    return false;
}

static bool context_creation_starts(const struct callback *callback)
{
    surroundings.creating_context = true;
    return left_out(callback);
}

static bool context_created(const struct callback *callback)
{
    (void)callback;
    surroundings.creating_context = false;
    return false;
}

static bool context_destroyed(const struct callback *callback)
{
    driver_destroys_context(((const Sanitizer_ResourceContextData *)callback->data)->context);
    return false;
}

/* A call that allocates, releases or waits is the operation, and is counted when it returns. */
static bool array_changes(const struct callback *callback)
{
    (void)callback;
    const struct open_call *open = counted_call();
    return open && (kind_allocates(open->call->kind) || kind_releases(open->call->kind));
}

static bool waited(const struct callback *callback)
{
    const struct open_call *open = counted_call();
    if (!driver_calls_are_reported)
        callback_count(callback, (struct operation){.kind = CCT_SYNC}, 0);
    return !driver_calls_are_reported || (open && open->call->kind == CCT_SYNC);
}

#define SIZE(type, field) .size_offset = offsetof(Sanitizer_##type, field)

static const struct treatment treatments[DOMAINS][IDS] =
    {
        [SANITIZER_CB_DOMAIN_RESOURCE] =
            {
                [1] = {.placeholder = "<driver started>"},
                [2] = {.handle = context_creation_starts},
                [3] = {.placeholder = "<context created>", .handle = context_created},
                [4] = {.placeholder = "<context destroyed>", .handle = context_destroyed},
                [5] = {.handle = left_out},
                [6] = {.placeholder = "<stream created>"},
                [7] = {.placeholder = "<stream destroyed>"},
                [8] = {.handle = left_out},
                [9] = {.placeholder = "<module loaded>",
                       .handle = module_loaded,
                       SIZE(ResourceModuleData, cubinSize)},
                [10] = {.placeholder = "<module unloaded>"},
                [11] = {.handle = memory_allocated},
                [12] = {.handle = memory_released},
                [13] = {.handle = memory_allocated},
                [14] = {.handle = memory_released},
                [15] = {.handle = memory_allocated},
                [16] = {.handle = memory_released},
                [17] = {.handle = left_out},
                [18] = {.placeholder = "<pool created>"},
                [19] = {.placeholder = "<pool destroyed>"},
                [20] = {.placeholder = "<pool peer access enabled>"},
                [21] = {.placeholder = "<pool peer access disabled>"},
                [22] = {.placeholder = "<array created>", .handle = array_changes},
                [23] = {.placeholder = "<array destroyed>", .handle = array_changes},
                [24] = {.placeholder = "<functions loaded lazily>"},
                [25] = {.handle = left_out},
                [26] = {.placeholder = "<virtual range reserved>",
                        SIZE(ResourceVirtualRange, size)},
                [27] = {.placeholder = "<virtual range released>",
                        SIZE(ResourceVirtualRange, size)},
                [28] = {.placeholder = "<pool pointer imported>", SIZE(ResourceMemoryData, size)},
                [29] = {.placeholder = "<green context created>"},
                [30] = {.placeholder = "<green context destroyed>"},
                [31] = {.handle = left_out},
                [32] = {.placeholder = "<logical endpoint created>"},
                [33] = {.placeholder = "<logical endpoint destroyed>"},
            },
        [SANITIZER_CB_DOMAIN_SYNCHRONIZE] =
            {
                [1] = {.placeholder = "<stream synchronized>", .handle = waited},
                [2] = {.placeholder = "<context synchronized>", .handle = waited},
                [3] = {.placeholder = "<context synchronized>", .handle = waited},
            },
        [SANITIZER_CB_DOMAIN_LAUNCH] =
            {
                [1] = {.placeholder = "<driver kernel>", .handle = work_launched},
                [2] = {.handle = left_out},
                [3] = {.handle = left_out},
            },
        [SANITIZER_CB_DOMAIN_MEMCPY] =
            {
                [1] = {.placeholder = "<driver copy>",
                       .handle = work_copied,
                       SIZE(MemcpyData, size)},
                [2] = {.placeholder = "<driver copy>",
                       .handle = work_copied,
                       SIZE(MemcpyData, size)},
                [3] = {.handle = left_out},
                [4] = {.handle = left_out},
                [5] = {.handle = left_out},
            },
        [SANITIZER_CB_DOMAIN_MEMSET] =
            {
                [1] = {.placeholder = "<driver fill>", .handle = work_filled},
            },
        [SANITIZER_CB_DOMAIN_BATCH_MEMOP] =
            {
                [1] = {.placeholder = "<stream value written>"},
                [2] = {.placeholder = "<stream value awaited>"},
                [3] = {.placeholder = "<stream value reduced>"},
            },
        [SANITIZER_CB_DOMAIN_UVM] =
            {
                [1] = {.handle = memory_attached},
            },
        [SANITIZER_CB_DOMAIN_GRAPHS] =
            {
                [1] = {.handle = left_out},
                [2] = {.placeholder = "<graph instantiated>"},
                [3] = {.placeholder = "<graph instance destroyed>"},
                [4] = {.placeholder = "<other graph node launched>", .handle = work_node_launched},
                [5] = {.handle = left_out},
                [6] = {.placeholder = "<graph uploaded>", .handle = work_graph_begins},
                [7] = {.handle = work_graph_ends},
            },
        [SANITIZER_CB_DOMAIN_EVENTS] =
            {
                [1] = {.placeholder = "<event created>"},
                [2] = {.placeholder = "<event destroyed>"},
                [3] = {.placeholder = "<event recorded>"},
                [4] = {.placeholder = "<event awaited>"},
                [5] = {.placeholder = "<event synchronized>", .handle = waited},
                [6] = {.placeholder = "<event recorded>"},
                [7] = {.placeholder = "<event recorded>"},
                [8] = {.placeholder = "<event awaited>"},
                [9] = {.placeholder = "<event awaited>"},
                [10] = {.placeholder = "<event synchronized>", .handle = waited},
            },
        [SANITIZER_CB_DOMAIN_EXTERNAL_MEMORY] =
            {
                [1] = {.placeholder = "<external memory imported>", SIZE(ExternalMemoryData, size)},
                [2] = {.placeholder = "<external memory mapped>", SIZE(ExternalMemoryData, size)},
                [3] = {.placeholder = "<external memory destroyed>"},
            },
        [DOMAIN_ERROR_LOGGING] =
            {
                [1] = {.placeholder = "<driver error logged>"},
            },
};

static void count_unknown(const struct callback *callback)
{
    char placeholder[sizeof "<unknown callback 4294967295:4294967295>"];
    snprintf(placeholder, sizeof placeholder, "<unknown callback %u:%u>", callback->domain,
             callback->id);
    callback_count_event(callback, placeholder, 0, 0);
    process_lose(CCT_LOSS_UNKNOWN_CALLBACKS, 1);
}

void events_receive(const struct callback *callback)
{
    struct treatment treatment = {0};
    if (callback->domain < DOMAINS && callback->id < IDS)
        treatment = treatments[callback->domain][callback->id];
    if (!treatment.placeholder && !treatment.handle) {
        count_unknown(callback);
    } else if (!treatment.handle || !treatment.handle(callback)) {
        uint64_t bytes = 0;
        if (treatment.size_offset)
            memcpy(&bytes, (const char *)callback->data + treatment.size_offset, sizeof bytes);
        callback_count_event(callback, treatment.placeholder, bytes, 0);
    }
}
