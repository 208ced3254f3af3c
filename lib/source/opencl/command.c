/* Records a call, and keeps a timed command outstanding from before the driver has it. */
#include "lib/source/opencl/command.h"

#include "lib/runtime/process/process.h"
#include "lib/source/opencl/completion.h"
#include "lib/source/opencl/errors.h"

void command_begin(struct command *call, cl_command_queue queue, cl_event *program_event)
{
    call->queue = queue;
    call->device = opencl_device_of_queue(queue);
    call->event = program_event ? program_event : &call->own_event;
    call->start_ns = cct_now_ns();
    call->outstanding = outstanding_begin(queue, call->device, call->start_ns);
}

/* It has no event of its own until it has finished, so one that it waits for stands in. */
void command_blocks(struct command *call, cl_uint waits, const cl_event *wait_list)
{
    call->traits |= CCT_BLOCKING;
    for (cl_uint i = 0; call->outstanding && wait_list && i < waits; i++) {
        if (wait_list[i] && event_is_held(wait_list[i]) &&
            opencl.clRetainEvent(wait_list[i]) == CL_SUCCESS) {
            call->outstanding->witness = wait_list[i];
            break;
        }
    }
}

static void await_time(struct command *call, const struct call *record)
{
    struct outstanding *command = call->outstanding;
    command->row = record->row;
    if (call->shape)
        command->shape = *call->shape;
    command->in_timeline = record->in_timeline.record;
    atomic_store_explicit(&command->returned_ns, record->start_ns + record->ns,
                          memory_order_release);
    cl_event event = *call->event;
    if (!(call->traits & CCT_BLOCKING) &&
        (call->own_event || opencl.clRetainEvent(event) == CL_SUCCESS)) {
        atomic_store_explicit(&command->witness, event, memory_order_release);
        call->own_event = NULL;
    }
    completion_await(command, event);
}

static void hand_over(struct command *call, const struct call *record)
{
    if (!call->outstanding || !outstanding_is_own(call->outstanding))
        return;
    /* Also during a pause, since the device may run the command once that is over. */
    if (record->row && cct_kind_is_timed(record->operation.kind))
        await_time(call, record);
    else
        outstanding_end(call->outstanding, NULL, 0);
    outstanding_release(call->outstanding);
}

__attribute__((cold)) static void note_failure(struct operation *operation, cl_int status)
{
    if (status != FAILED_WITHOUT_CODE)
        operation->error = opencl_error_name(status);
    operation->attributes = (struct row_attributes){.device = operation->attributes.device};
    /* Some drivers allocate only when an object is first used. */
    if (operation->kind == CCT_ALLOC || status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        operation->kind = CCT_FAILED_ALLOC;
    else if (operation->kind != CCT_COMPILE)
        operation->kind = CCT_FAILED;
}

void command_record(struct command *call, cl_int status, enum cct_kind kind, const char *kernel,
                    uint64_t bytes)
{
    uint64_t api_ns = (call->end_ns ? call->end_ns : cct_now_ns()) - call->start_ns;
    bool succeeded = status == CL_SUCCESS;
    struct operation operation = {kind, call->api, kernel,
                                  .attributes = {.source = call->source_site,
                                                 .target = call->target_site,
                                                 .device = call->device,
                                                 .traits = call->traits}};
    if (!succeeded) {
        note_failure(&operation, status);
        bytes = kind == CCT_ALLOC ? bytes : 0;
    }
    struct call record = {operation, .start_ns = call->start_ns, .ns = api_ns,
                          .space = call->space};
    call_begin(&record, &call->origin);
    call_end(&record, &(struct counted){1, bytes, api_ns, call->operands});
    /* An object that is not known has no last release either. */
    if (!record.row && operation.kind == CCT_ALLOC && call->space == SPACE_HANDLES)
        process_lose(CCT_LOSS_DROPPED, 1);
    hand_over(call, &record);
    /* An event lives on until its callbacks have run. */
    if (succeeded && call->own_event)
        opencl.clReleaseEvent(call->own_event);
}
