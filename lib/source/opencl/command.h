/*
 * One OpenCL call, from the program's request to its record. The stack is captured after the
 * driver's call, so the device starts no later for it.
 */
#ifndef SOURCE_OPENCL_COMMAND_H
#define SOURCE_OPENCL_COMMAND_H

#include "cct/base/clock.h"
#include "lib/runtime/events/call.h"
#include "lib/source/opencl/hooks.h"

struct command {
    struct origin origin;
    const char *api;
    uint64_t start_ns;
    /* What to pass to the driver: the program's pointer, or else that of `own_event`. */
    cl_event *event;
    cl_event own_event;
    struct operands operands;
    /* Where an allocation's target lies. */
    enum address_space space;
    /* As in struct row_attributes. */
    uint64_t source_site;
    uint64_t target_site;
};

/* Declares `call`, in the function that the loader calls. */
#define BEGIN_COMMAND(name, program_event)                                                         \
    struct command call = {ORIGIN_OF_CALLER(), #name, cct_now_ns(),                                \
                           .event = (program_event) ? (program_event) : &call.own_event}
#define BEGIN_CALL(name)                                                                           \
    struct command call = {ORIGIN_OF_CALLER(), #name, cct_now_ns(), .event = NULL}

/*
 * Counts the call, as a failure unless `status` is CL_SUCCESS, and arranges for the device time of
 * a timed kind. An allocation's target becomes live.
 */
void command_record(struct command *call, cl_int status, enum cct_kind kind, const char *kernel,
                    uint64_t bytes);

/* As `flush` of struct source. */
void commands_await_times(void);

/* For an exit: the same, unless there has been no command since the last such wait. */
void commands_await_new_times(void);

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

static inline uint64_t region_size(cl_int status, const size_t *region)
{
    return status == CL_SUCCESS ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

#endif
