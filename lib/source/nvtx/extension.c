/* The calls of NVTX's payload extension, which share the core calls' stacks, ids and domains. */
#include "lib/common/elf/export.h"
#include "lib/common/text/warn.h"
#include "lib/source/nvtx/handles.h"
#include "lib/source/nvtx/marks.h"
#include "lib/source/nvtx/payload_names.h"
#include "lib/source/nvtx/schemas.h"

int InitializeInjectionNvtxExtension(const struct extension_module *module);

static uint64_t register_schema(const void *domain, const struct schema_attributes *attributes)
{
    return schema_register(domain_of(domain), attributes);
}

static uint64_t register_enum(const void *domain, const struct enum_attributes *attributes)
{
    return schema_register_enum(domain_of(domain), attributes);
}

static void mark_payload(const void *domain, const struct payload *at, size_t count)
{
    char room[RANGE_NAME_SIZE];
    struct payloads payloads = {domain_of(domain), at, count};
    mark(ORIGIN_OF_CALLER(), "nvtxMarkPayload", payloads.domain, payload_name(&payloads, room));
}

static int push(const void *domain, const struct payload *at, size_t count)
{
    char room[RANGE_NAME_SIZE];
    struct payloads payloads = {domain_of(domain), at, count};
    return ranges_push(payloads.domain, payload_name(&payloads, room));
}

static uint64_t start(const void *domain, const struct payload *at, size_t count)
{
    char room[RANGE_NAME_SIZE];
    struct payloads payloads = {domain_of(domain), at, count};
    return ranges_start(payloads.domain, payload_name(&payloads, room));
}

/* A message at the close comes too late: the range's operations are counted under its name. */
static int pop(const void *domain, const struct payload *at, size_t count)
{
    (void)at, (void)count;
    return ranges_pop(domain_of(domain));
}

static void end(const void *domain, uint64_t id, const struct payload *at, size_t count)
{
    (void)domain, (void)at, (void)count;
    ranges_end(id);
}

/* Also while recording is paused, since Python's nvtx asks only once. */
static uint8_t is_enabled(const void *domain)
{
    (void)domain;
    return 1;
}

static void submit_batch(const void *domain, const void *batch)
{
    (void)domain, (void)batch;
    ranges_count_error();
    WARN_ONCE("NVTX's deferred events are left out: they come after the work that they describe");
}

static void submit(const void *domain, const struct payload *at, size_t count)
{
    (void)count;
    submit_batch(domain, at);
}

/* A slot that is left empty does what it does without a tool. */
static void fill(const struct extension_segment *segment)
{
    const intptr_t functions[] = {
        [SLOT_SCHEMA_REGISTER] = (intptr_t)register_schema,
        [SLOT_ENUM_REGISTER] = (intptr_t)register_enum,
        [SLOT_MARK] = (intptr_t)mark_payload,
        [SLOT_PUSH] = (intptr_t)push,
        [SLOT_POP] = (intptr_t)pop,
        [SLOT_START] = (intptr_t)start,
        [SLOT_END] = (intptr_t)end,
        [SLOT_DOMAIN_IS_ENABLED] = (intptr_t)is_enabled,
        [SLOT_EVENT_SUBMIT] = (intptr_t)submit,
        [SLOT_EVENT_BATCH_SUBMIT] = (intptr_t)submit_batch,
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions && i < segment->slot_count; i++) {
        if (functions[i])
            segment->slots[i] = functions[i];
    }
}

/* Called for each extension that a shared object uses. After 0, NVTX would disable its domains. */
EXPORTED int InitializeInjectionNvtxExtension(const struct extension_module *module)
{
    if (module->id != PAYLOAD_MODULE)
        return 1;
    if (module->compatibility >> 8U == PAYLOAD_MAJOR_VERSION && module->segment_count > 0) {
        fill(module->segments);
    } else {
        ranges_count_error();
        WARN_ONCE("version %#06x of NVTX's payload extension is not known; its calls are not seen, "
                  "and ranges that they close stay open",
                  (unsigned)module->compatibility);
    }
    return 1;
}
