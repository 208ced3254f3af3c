/* The stand-in CUPTI's queries, and those that it leaves to the real library. */
#include "test/standin/standin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Only functions that work without a driver may be taken from it. */
static void *real(const char *name)
{
    static void *_Atomic library;
    if (!library)
        library = dlopen(REAL_CUPTI, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "stand-in CUPTI: %s\n", dlerror());
        abort();
    }
    return function;
}

/* Looked up once, since the real functions do not need the loader's lock. */
#define FORWARD(name, ...)                                                                         \
    static __typeof__(name) *_Atomic function;                                                     \
    if (!function)                                                                                 \
        function = (__typeof__(name) *)real(#name);                                                \
    return function(__VA_ARGS__)

CUptiResult cuptiGetVersion(uint32_t *version)
{
    uint64_t chosen = standin_option("cupti_version");
    *version = chosen ? (uint32_t)chosen : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    FORWARD(cuptiGetResultString, result, str);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    FORWARD(cuptiGetCallbackName, domain, cbid, name);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    FORWARD(cuptiActivityGetNextRecord, buffer, validBufferSizeBytes, record);
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
    *deviceId = context->device;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *nodeId)
{
    *nodeId = node->id;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphId(CUgraph graph, uint32_t *pId)
{
    *pId = standin_graph_id(graph);
    return CUPTI_SUCCESS;
}
