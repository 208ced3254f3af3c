/*
 * One OpenCL call, from the program's request to its record. The stack is captured after the
 * driver's call, so the device starts no later for it.
 */
#ifndef SOURCE_OPENCL_COMMAND_H
#define SOURCE_OPENCL_COMMAND_H

#include "cct/base/clock.h"
#include "lib/runtime/events/call.h"
#include "lib/source/opencl/devices.h"

/* The status of a failed call that returns none. OpenCL's own are negative. */
#define FAILED_WITHOUT_CODE 1

struct command {
    struct origin origin;
    const char *api;
    uint64_t start_ns;
    /* 0 unless the time that counts has ended before the call returns. */
    uint64_t end_ns;
    cl_command_queue queue;
    struct outstanding *outstanding;
    /* What to pass to the driver: the program's pointer, or else that of `own_event`. */
    cl_event *event;
    cl_event own_event;
    struct operands operands;
    /* For the driver to fill in, in a call that returns a pointer. */
    cl_int status;
    /* Where an allocation's target lies. */
    enum address_space space;
    /* As in struct row_attributes. */
    uint64_t source_site;
    uint64_t target_site;
    uint32_t device;
    uint32_t traits;
    /* A launch's. */
    const struct cct_shape *shape;
};

/* Each declares `call`, in the function that the loader calls. The first is for no timed command.
 */
#define BEGIN_CALL(name, its_device)                                                               \
    struct command call = {ORIGIN_OF_CALLER(), #name, .device = (its_device)};                     \
    call.start_ns = cct_now_ns()
#define BEGIN_COMMAND(name, queue, program_event)                                                  \
    struct command call = {ORIGIN_OF_CALLER(), .api = #name};                                      \
    command_begin(&call, queue, program_event)
#define BEGIN_TRANSFER(name, queue, blocking, waits, wait_list, program_event)                     \
    BEGIN_COMMAND(name, queue, program_event);                                                     \
    if (blocking)                                                                                  \
    command_blocks(&call, waits, wait_list)

void command_begin(struct command *call, cl_command_queue queue, cl_event *program_event);
void command_blocks(struct command *call, cl_uint waits, const cl_event *wait_list);

/*
 * Counts the call, as a failure unless it compiled or `status` is CL_SUCCESS, and arranges for the
 * device time of a timed kind. An allocation's target becomes live.
 */
void command_record(struct command *call, cl_int status, enum cct_kind kind, const char *kernel,
                    uint64_t bytes);

/* Says what the call reads and writes: addresses, or objects with offsets. */
static inline void command_moves(struct command *call, const void *source, size_t source_offset,
                                 const void *target, size_t target_offset)
{
    call->operands =
        (struct operands){(uintptr_t)source, (uintptr_t)target, source_offset, target_offset};
}

static inline void command_targets(struct command *call, const void *target)
{
    command_moves(call, NULL, 0, target, 0);
}

/* Says that the call releases what `owner` allocated. That may be NULL. */
static inline void command_releases(struct command *call, const void *target,
                                    const struct row_ref *owner)
{
    command_targets(call, target);
    call->target_site = row_site(owner);
    call->device = owner ? owner->attributes.device : call->device;
}

/* Records a copy or a map, and charges it to the objects that it reads and writes. */
static inline cl_int command_end_transfer(struct command *call, cl_int status, enum cct_kind kind,
                                          uint64_t bytes, cl_mem source, cl_mem target)
{
    if (status == CL_SUCCESS) {
        call->source_site = opencl_object_site(source);
        call->target_site = opencl_object_site(target);
    }
    command_record(call, status, kind, NULL, bytes);
    return status;
}

/* Records the usual case. Returns `status`. */
static inline cl_int command_end(struct command *call, cl_int status, enum cct_kind kind,
                                 uint64_t bytes)
{
    command_record(call, status, kind, NULL, bytes);
    return status;
}

/* For a call that returns a pointer, and its status through another. */
static inline void pass_status(cl_int status, cl_int *program_status)
{
    if (program_status)
        *program_status = status;
}

static inline cl_int allocation_status(const struct command *call, const void *result)
{
    if (result)
        return CL_SUCCESS;
    return call->status != CL_SUCCESS ? call->status : FAILED_WITHOUT_CODE;
}

static inline uint64_t region_size(cl_int status, const size_t *region)
{
    return status == CL_SUCCESS ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

#endif
