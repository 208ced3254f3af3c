/* NVTX's core calls, which each shared object that uses it routes here through tables of its own.
 */
#include "lib/common/elf/export.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/rows/rows.h"
#include "lib/source/nvtx/handles.h"
#include "lib/source/nvtx/marks.h"
#include "lib/source/nvtx/payload_names.h"
#include "lib/source/nvtx/text.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *attached_message(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event,
                                    char room[RANGE_NAME_SIZE])
{
    if (event->payloadType != EXTENDED_PAYLOAD || event->reserved0 <= 0)
        return NULL;
    struct payloads payloads = {domain_of(domain), (const void *)(uintptr_t)event->payload.ullValue,
                                (size_t)event->reserved0};
    return payload_message(&payloads, room);
}

static const char *message_of(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event,
                              char room[RANGE_NAME_SIZE])
{
    if (!event)
        return "";
    switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return or_empty(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return to_utf8(room, event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return or_empty((const char *)event->message.registered);
    default:
        return or_empty(attached_message(domain, event, room));
    }
}

static void mark_narrow(const char *message)
{
    mark(ORIGIN_OF_CALLER(), "nvtxMarkA", domain_of(NULL), or_empty(message));
}

static void mark_wide(const wchar_t *message)
{
    char room[RANGE_NAME_SIZE];
    mark(ORIGIN_OF_CALLER(), "nvtxMarkW", domain_of(NULL), to_utf8(room, message));
}

static void mark_event(const nvtxEventAttributes_t *event)
{
    char room[RANGE_NAME_SIZE];
    mark(ORIGIN_OF_CALLER(), "nvtxMarkEx", domain_of(NULL), message_of(NULL, event, room));
}

static void mark_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char room[RANGE_NAME_SIZE];
    mark(ORIGIN_OF_CALLER(), "nvtxDomainMarkEx", domain_of(domain),
         message_of(domain, event, room));
}

/* The four forms of a call that opens a range. */
#define OPENERS(verb, result)                                                                      \
    static result verb##_narrow(const char *message)                                               \
    {                                                                                              \
        return ranges_##verb(domain_of(NULL), or_empty(message));                                  \
    }                                                                                              \
    static result verb##_wide(const wchar_t *message)                                              \
    {                                                                                              \
        char room[RANGE_NAME_SIZE];                                                                \
        return ranges_##verb(domain_of(NULL), to_utf8(room, message));                             \
    }                                                                                              \
    static result verb##_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)         \
    {                                                                                              \
        char room[RANGE_NAME_SIZE];                                                                \
        return ranges_##verb(domain_of(domain), message_of(domain, event, room));                  \
    }                                                                                              \
    static result verb##_event(const nvtxEventAttributes_t *event)                                 \
    {                                                                                              \
        return verb##_in(NULL, event);                                                             \
    }

OPENERS(push, int)
OPENERS(start, nvtxRangeId_t)

static int pop_in(nvtxDomainHandle_t domain)
{
    return ranges_pop(domain_of(domain));
}

static int pop(void)
{
    return pop_in(NULL);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    ranges_end(id);
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return (nvtxStringHandle_t)handle_for_string(text);
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    char room[RANGE_NAME_SIZE];
    return register_narrow(domain, to_utf8(room, text));
}

static nvtxDomainHandle_t create_narrow(const char *name)
{
    return (nvtxDomainHandle_t)handle_for_domain(name);
}

static nvtxDomainHandle_t create_wide(const wchar_t *name)
{
    char room[RANGE_NAME_SIZE];
    return create_narrow(to_utf8(room, name));
}

/* The compound literal makes the compiler check the function against NVTX's own type. */
#define SLOT(module, name, function)                                                               \
    [NVTX_CBID_##module##_##name] = (NvtxFunctionPointer)(nvtx##name##_impl_fntype)                \
    {                                                                                              \
        function                                                                                   \
    }

/* A slot that is left empty does nothing. Those here have been in every release of NVTX 3. */
static void fill(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                 const NvtxFunctionPointer *functions, unsigned count)
{
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    if (!callbacks->GetModuleFunctionTable(module, &table, &size) || !table)
        return;
    for (unsigned id = 1; id < count && id <= size; id++) {
        if (functions[id] && table[id])
            *table[id] = functions[id];
    }
}

static void announce_rows(void)
{
    row_was_added(0);
}

const struct source nvtx_source = {
    .force = ranges_settle, .unload = ranges_settle, .end = ranges_settle};

/* Returns 1 whatever happens: after 0, NVTX would unload us. */
EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxFunctionPointer core[] = {
        SLOT(CORE, MarkEx, mark_event),
        SLOT(CORE, MarkA, mark_narrow),
        SLOT(CORE, MarkW, mark_wide),
        SLOT(CORE, RangeStartEx, start_event),
        SLOT(CORE, RangeStartA, start_narrow),
        SLOT(CORE, RangeStartW, start_wide),
        SLOT(CORE, RangeEnd, ranges_end),
        SLOT(CORE, RangePushEx, push_event),
        SLOT(CORE, RangePushA, push_narrow),
        SLOT(CORE, RangePushW, push_wide),
        SLOT(CORE, RangePop, pop),
    };
    const NvtxFunctionPointer domains[] = {
        SLOT(CORE2, DomainMarkEx, mark_in),
        SLOT(CORE2, DomainRangeStartEx, start_in),
        SLOT(CORE2, DomainRangeEnd, end_in),
        SLOT(CORE2, DomainRangePushEx, push_in),
        SLOT(CORE2, DomainRangePop, pop_in),
        SLOT(CORE2, DomainRegisterStringA, register_narrow),
        SLOT(CORE2, DomainRegisterStringW, register_wide),
        SLOT(CORE2, DomainCreateA, create_narrow),
        SLOT(CORE2, DomainCreateW, create_wide),
    };
    ranges_on_new_rows(announce_rows);
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    if (callbacks) {
        fill(callbacks, NVTX_CB_MODULE_CORE, core, sizeof core / sizeof *core);
        fill(callbacks, NVTX_CB_MODULE_CORE2, domains, sizeof domains / sizeof *domains);
    }
    return 1;
}
