/* One operation shows in a driver call and in its own domain. This decides which of them counts. */
#include "lib/source/sanitizer/work.h"

#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/rows/kernels.h"
#include "lib/source/cuda/contexts.h"
#include "lib/source/sanitizer/memory.h"

#include <sys/param.h>

enum verdict {
    /* The call around it is the operation, and the callback can only add details. */
    COUNTED_BY_CALL,
    /* It shows again as a node's launch, or is only being captured. */
    NOT_AN_OPERATION,
    COUNTED_HERE,
    DRIVERS_OWN,
};

static enum verdict judge(const struct open_call *open, enum cct_kind family)
{
    if (surroundings.launching_graph || (open && (open->captured || open->call->kind == CCT_GRAPH)))
        return NOT_AN_OPERATION;
    if (open && open->call->kind == family)
        return open->details.expands ? COUNTED_HERE : COUNTED_BY_CALL;
    /* Libraries also reach the driver through private entry points, which have no callbacks. */
    return surroundings.driver.depth > 0 || surroundings.creating_context ? DRIVERS_OWN
                                                                          : COUNTED_HERE;
}

/* Modules are numbered from 1 as their kernels are first launched. */
static uint32_t module_number(CUmodule module)
{
    static struct cct_lock lock;
    static struct cct_map numbers;
    gated_lock(&lock);
    const struct cct_map_value *known = cct_map_find(&numbers, (uintptr_t)module, 0);
    uint32_t number = known ? known->id : (uint32_t)numbers.count + 1;
    cct_map_put(&numbers, (uintptr_t)module, 0, (struct cct_map_value){.id = number});
    gated_unlock(&lock);
    return number;
}

static void note_configuration(const struct row_ref *row, const Sanitizer_LaunchData *launch)
{
    struct cct_configuration_key key = {
        .context_id = (uint32_t)launch->device + 1,
        .function_key = (uintptr_t)launch->function,
        .shape = {.grid = {launch->gridDim_x, launch->gridDim_y, launch->gridDim_z},
                  .block = {launch->blockDim_x, launch->blockDim_y, launch->blockDim_z}},
    };
    if (row && kernels_note_launch(row, &key, NULL))
        kernels_note_function(launch->functionName,
                              (struct cct_function){.context_id = key.context_id,
                                                    .key = key.function_key,
                                                    .module_id = module_number(launch->module)});
}

static void count_launch(const struct callback *callback, const Sanitizer_LaunchData *launch)
{
    struct operation operation = {.kind = CCT_KERNEL,
                                  .name = launch->functionName,
                                  .attributes.device = (uint32_t)launch->device + 1};
    note_configuration(callback_count(callback, operation, 0), launch);
}

bool work_launched(const struct callback *callback)
{
    const Sanitizer_LaunchData *launch = callback->data;
    struct open_call *open = counted_call();
    enum verdict verdict = judge(open, CCT_KERNEL);
    context_learn(launch->context, (uint32_t)launch->device + 1);
    /* The driver may split one launch into several. */
    bool is_one_launch = open && open->call->kind == CCT_KERNEL && !open->call->expands;
    if (is_one_launch && open->reported++ > 0)
        return true;
    if (verdict == COUNTED_HERE)
        count_launch(callback, launch);
    if (verdict == COUNTED_BY_CALL) {
        open->details.attributes.device = (uint32_t)launch->device + 1;
        driver_call_refine(open, launch->functionName);
        note_configuration(open->record.row, launch);
    }
    return verdict != DRIVERS_OWN;
}

/* Either we or the driver may know that an address is a device's. */
static void describe(struct call_details *details, const Sanitizer_MemcpyData *copy)
{
    bool within = copy->direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE;
    bool from_device = within || copy->direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST;
    bool to_device = within || copy->direction == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE;
    uint32_t source = context_device(copy->srcContext);
    uint32_t target = context_device(copy->dstContext);
    details->kind = source && target && source != target ? CCT_COPY_P2P : CCT_COPY_D2D;
    details->attributes.traits = CCT_TIMELESS;
    describe_copy(details,
                  (struct copy_side){from_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED,
                                     copy->srcAddress},
                  (struct copy_side){to_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED,
                                     copy->dstAddress});
}

static void count_copy(const struct callback *callback, const Sanitizer_MemcpyData *copy,
                       bool is_new)
{
    struct call_details details = {.attributes.device = context_device(copy->apiContext)};
    describe(&details, copy);
    callback_add(callback,
                 (struct operation){.kind = details.kind, .attributes = details.attributes},
                 &(struct counted){.count = is_new, .bytes = copy->size});
}

/* A batch has no more copies than its call says, however many pieces the driver makes. */
static bool is_new_part(struct open_call *open)
{
    return open->reported++ < open->details.parts;
}

bool work_copied(const struct callback *callback)
{
    const Sanitizer_MemcpyData *copy = callback->data;
    struct open_call *open = counted_call();
    enum verdict verdict = judge(open, CCT_COPY_D2D);
    if (surroundings.node_copy != NO_NODE_COPY) {
        count_copy(callback, copy, surroundings.node_copy == NODE_COPY_AWAITED);
        surroundings.node_copy = NODE_COPY_COUNTED;
    }
    if (verdict == COUNTED_HERE)
        count_copy(callback, copy, !open || !open->details.is_batch || is_new_part(open));
    /* A smaller copy is a stage of the program's, and may go another way. */
    if (verdict == COUNTED_BY_CALL && open->details.guessed && !open->details.is_batch &&
        (open->details.attributes.traits & CCT_PAGEABLE) && copy->size == open->details.bytes &&
        !open->reported) {
        open->reported++;
        describe(&open->details, copy);
        driver_call_refine(open, NULL);
    }
    return verdict != DRIVERS_OWN;
}

void work_copy_returns(void)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    const struct open_call *open = counted_call();
    if (open && open->details.expands && !open->captured && open->reported < open->details.parts &&
        !atomic_flag_test_and_set(&reported))
        failure_report_gap("some copies are missing: the Sanitizer API did not report a batch "
                           "with an array whose format is not known");
}

/* The width counts elements. */
static void count_fill(const struct callback *callback, const Sanitizer_MemsetData *fill)
{
    struct operation operation = {.kind = CCT_MEMSET,
                                  .attributes.device = context_device(fill->context)};
    callback_count(callback, operation,
                   fill->width * MAX(fill->height, 1) * MAX(fill->elementSize, 1));
}

bool work_filled(const struct callback *callback)
{
    enum verdict verdict = judge(counted_call(), CCT_MEMSET);
    if (verdict == COUNTED_HERE)
        count_fill(callback, callback->data);
    return verdict != DRIVERS_OWN;
}

bool work_graph_begins(const struct callback *callback)
{
    const Sanitizer_GraphLaunchData *launch = callback->data;
    const struct open_call *open = counted_call();
    surroundings.launching_graph = true;
    surroundings.uploading_graph = launch->isGraphUpload;
    if (!launch->isGraphUpload && !(open && open->call->kind == CCT_GRAPH))
        callback_count(callback, (struct operation){.kind = CCT_GRAPH}, 0);
    return !launch->isGraphUpload;
}

/* A copy that no callback has described still counts. */
static void end_node(const struct callback *callback)
{
    if (surroundings.node_copy == NODE_COPY_AWAITED)
        callback_count(callback, (struct operation){.kind = CCT_COPY_D2D}, 0);
    surroundings.node_copy = NO_NODE_COPY;
}

bool work_graph_ends(const struct callback *callback)
{
    end_node(callback);
    surroundings.launching_graph = false;
    return true;
}

bool work_node_launched(const struct callback *callback)
{
    const Sanitizer_GraphNodeLaunchData *node = callback->data;
    /* The node's own flag has moved between releases. */
    if (surroundings.uploading_graph)
        return true;
    end_node(callback);
    switch (node->nodeType) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        count_launch(callback, &node->launchData);
        return true;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        /* A copy from the host has no data here, and a callback of its own follows. */
        if (node->memcpyData.size == 0)
            surroundings.node_copy = NODE_COPY_AWAITED;
        else
            count_copy(callback, &node->memcpyData, true);
        return true;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        count_fill(callback, &node->memsetData);
        return true;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        callback_count_event(callback, "<graph memory>", node->memAllocData.size,
                             memory_description(&node->memAllocData));
        return true;
    default:
        return false;
    }
}
