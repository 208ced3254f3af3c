/* Logs the Sanitizer API's callbacks, with raw words where a structure's layout is in question. */
#include "test/gpu/probe.h"

#include "lib/common/cuda/sanitizer.h"

#include <inttypes.h>

static void log_fill(const char *what, const Sanitizer_MemsetData *fill)
{
    probe_log("    %s width=%" PRIu64 " height=%" PRIu64 " element=%u", what, fill->width,
              fill->height, fill->elementSize);
}

static void log_resource(Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_ResourceMemoryData *memory = data;
    const uint32_t *words = data;
    if (id >= SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC &&
        id <= SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC_DONE)
        probe_log("    address=%" PRIx64 " size=%" PRIu64 " device=%d flags=%x", memory->address,
                  memory->size, memory->device, memory->flags);
    /* The stream is at byte 8 in the old layout, where the new one has a null green context. */
    if (id == SANITIZER_CBID_RESOURCE_STREAM_CREATED)
        probe_log("    words=%x %x %x %x %x %x", words[0], words[1], words[2], words[3], words[4],
                  words[5]);
}

static void log_node(const Sanitizer_GraphNodeLaunchData *node)
{
    probe_log("    node=%p type=%d upload=%u", (void *)node->node, node->nodeType,
              node->isGraphUpload);
    if (node->nodeType == CU_GRAPH_NODE_TYPE_MEMSET)
        log_fill("node", &node->memsetData);
}

static void receive(void *unused, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                    const void *data)
{
    (void)unused;
    const Sanitizer_CallbackData *call = data;
    const Sanitizer_MemcpyData *copy = data;
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API || domain == SANITIZER_CB_DOMAIN_RUNTIME_API) {
        probe_log("sanitizer %s %u %s",
                  call->callbackSite == SANITIZER_API_ENTER ? "enter" : "exit", id,
                  call->functionName);
        return;
    }
    probe_log("sanitizer callback %d:%u", domain, id);
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE)
        log_resource(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMSET)
        log_fill("fill", data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMCPY && id == SANITIZER_CBID_MEMCPY_STARTING)
        probe_log("    size=%" PRIu64 " direction=%d", copy->size, copy->direction);
    else if (domain == SANITIZER_CB_DOMAIN_GRAPHS && id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN)
        log_node(data);
}

void probe_sanitizer(void)
{
    struct sanitizer_library library;
    struct cct_error error;
    Sanitizer_SubscriberHandle subscriber;
    if (!sanitizer_load(&library, &error)) {
        probe_log("sanitizer: %s", error.text);
        return;
    }
    SanitizerResult result = library.Subscribe(&subscriber, receive, NULL);
    if (result == SANITIZER_SUCCESS)
        result = library.EnableAllDomains(1, subscriber);
    probe_log("sanitizer: subscribing to %s gave %d", library.path, result);
}
