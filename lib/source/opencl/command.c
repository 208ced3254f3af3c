/* Records a call, and collects its device time from the event's completion callback. */
#include "lib/source/opencl/command.h"

#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/opencl/timeline.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_SILENCE_NS (100 * CCT_NS_PER_MS)
#define LONGEST_WAIT_NS CCT_NS_PER_SECOND

static _Atomic int64_t awaited_commands;
static pid_t driver_pid;
static _Atomic pthread_t flushed_by;

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return opencl.clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

static bool read_times(cl_event event, cl_int status, cl_ulong *start, cl_ulong *end)
{
    return status == CL_COMPLETE && read_time(event, CL_PROFILING_COMMAND_START, start) &&
           read_time(event, CL_PROFILING_COMMAND_END, end) && *start != 0 && *end >= *start;
}

static void on_complete(cl_event event, cl_int status, void *data)
{
    const struct row_ref *row = data;
    cl_ulong start;
    cl_ulong end;
    if (read_times(event, status, &start, &end))
        tally_time(row, end - start, 1);
    awaited_commands--;
}

static void on_traced_complete(cl_event event, cl_int status, void *record)
{
    cl_ulong queued;
    cl_ulong start;
    cl_ulong end;
    if (read_times(event, status, &start, &end)) {
        bool known = read_time(event, CL_PROFILING_COMMAND_QUEUED, &queued) && queued != 0 &&
                     queued <= start;
        timeline_note_times(record, known ? queued : start, start, end);
    }
    awaited_commands--;
}

/* A callback may trail the clFinish that waited for its command. Unfinished work stays untimed. */
static void await_callbacks(void)
{
    uint64_t progressed = cct_now_ns();
    uint64_t deadline = progressed + LONGEST_WAIT_NS;
    for (int64_t left = awaited_commands;
         left > 0 && getpid() == driver_pid && nap_before(deadline);) {
        uint64_t now = cct_now_ns();
        progressed = awaited_commands < left ? now : progressed;
        left = awaited_commands;
        if (now - progressed > LONGEST_SILENCE_NS)
            break;
    }
}

static void await_at_exit(void)
{
    await_callbacks();
    flushed_by = pthread_self();
}

/* Registered once the driver is up, so that it runs before the driver's own exit handlers. */
static void watch_exit(void)
{
    driver_pid = getpid();
    flush_register(await_callbacks);
    atexit(await_at_exit);
}

static void await_time(cl_event event, void (*callback)(cl_event, cl_int, void *), void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    flush_again_at_exit(&flushed_by, await_at_exit);
    awaited_commands++;
    if (opencl.clSetEventCallback(event, CL_COMPLETE, callback, data) != CL_SUCCESS)
        awaited_commands--;
}

static void trace(const struct call *call, const struct row_ref *row, uint64_t api_ns)
{
    struct cct_interval *record =
        trace_call((struct timeline_record){0}, row, call->start_ns, api_ns).record;
    if (row && record && cct_kind_is_timed(row->kind)) {
        timeline_note_queue(record, *call->event);
        await_time(*call->event, on_traced_complete, record);
    }
}

void call_record(struct call *call, cl_int status, enum cct_kind kind, const char *kernel,
                 uint64_t bytes)
{
    uint64_t api_ns = cct_now_ns() - call->start_ns;
    bool succeeded = status == CL_SUCCESS;
    struct operation operation = {
        kind, call->api, kernel, {.source = call->source_site, .target = call->target_site}};
    if (!succeeded) {
        /* Some drivers allocate only when an object is first used. */
        bool lacks_memory = kind == CCT_ALLOC || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
        operation = (struct operation){
            lacks_memory ? CCT_FAILED_ALLOC : CCT_FAILED, call->api, kernel, {0}};
        bytes = kind == CCT_ALLOC ? bytes : 0;
    }
    struct row_ref *row = tally_here(&call->origin, &operation);
    if (row && operation.kind == CCT_ALLOC)
        allocation_add((struct allocation_key){call->space, call->operands.target}, bytes, row, 0);
    /* An object that is not known has no last release either. */
    if (!row && operation.kind == CCT_ALLOC && call->space == SPACE_HANDLES)
        process_lose(CCT_LOSS_DROPPED, 1);
    if (row)
        row_add(row, &(struct counted){1, bytes, api_ns, call->operands});
    if (row && cct_kind_is_timed(operation.kind) && !row_is_paused(row))
        await_time(*call->event, on_complete, row);
    if (timeline_is_on)
        trace(call, row, api_ns);
    /* An event lives on until its callbacks have run. */
    if (succeeded && call->own_event)
        opencl.clReleaseEvent(call->own_event);
}
