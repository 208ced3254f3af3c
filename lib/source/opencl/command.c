/* Records a call, and collects its device time from the event's completion callback. */
#include "lib/source/opencl/command.h"

#include "lib/runtime/events/device_time.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/opencl/timeline.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_SILENCE_NS (100 * CCT_NS_PER_MS)
#define LONGEST_WAIT_NS CCT_NS_PER_SECOND

static _Atomic int64_t awaited_commands;
static _Atomic bool has_new_commands;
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

/* `in_timeline` is the record of the command's call, or NULL. */
static void add_time(cl_event event, cl_int status, const struct row_ref *row,
                     struct cct_interval *in_timeline)
{
    cl_ulong queued;
    cl_ulong start;
    cl_ulong end;
    if (!read_times(event, status, &start, &end))
        return;
    struct device_time time = {.work.ns = end - start, .operations = 1};
    if (in_timeline && process_writer()) {
        bool known = read_time(event, CL_PROFILING_COMMAND_QUEUED, &queued) && queued != 0 &&
                     queued <= start;
        time.work = opencl_place_work(in_timeline, known ? queued : start, start, end);
        time.place = TIME_IN_CALL;
        time.call.record = in_timeline;
    }
    device_time_add(row, &time);
}

static void on_complete(cl_event event, cl_int status, void *row)
{
    add_time(event, status, row, NULL);
    awaited_commands--;
}

/* A callback gets one pointer, and with a timeline it needs two. */
struct awaited_command {
    const struct row_ref *row;
    struct cct_interval *in_timeline;
};

static void on_complete_in_timeline(cl_event event, cl_int status, void *data)
{
    struct awaited_command *command = data;
    add_time(event, status, command->row, command->in_timeline);
    free(command);
    awaited_commands--;
}

/* A callback may trail the clFinish that waited for its command. Unfinished work stays untimed. */
void commands_await_times(void)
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

/*
 * A driver's threads may still be compiling a queued kernel, with objects that exit handlers
 * destroy. So the wait comes before all of those, and is repeated only for the commands that they
 * add.
 */
void commands_await_new_times(void)
{
    if (getpid() == driver_pid && atomic_exchange(&has_new_commands, false))
        commands_await_times();
}

static void await_at_exit(void)
{
    commands_await_new_times();
    flushed_by = pthread_self();
}

/* Registered once the driver is up, so that it runs before the driver's own exit handlers. */
static void watch_exit(void)
{
    driver_pid = getpid();
    atexit(await_at_exit);
}

static void await_time(cl_event event, const struct call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    flush_again_at_exit(&flushed_by, await_at_exit);

    struct cct_interval *in_timeline = call->in_timeline.record;
    struct awaited_command *command = in_timeline ? malloc(sizeof *command) : NULL;
    if (command) {
        *command = (struct awaited_command){call->row, in_timeline};
        opencl_note_queue(in_timeline, event);
    } else if (in_timeline) {
        process_lose(CCT_LOSS_TIMELINE_DROPPED, 1);
    }
    awaited_commands++;
    atomic_store_explicit(&has_new_commands, true, memory_order_relaxed);
    if (opencl.clSetEventCallback(event, CL_COMPLETE,
                                  command ? on_complete_in_timeline : on_complete,
                                  command ? (void *)command : call->row) != CL_SUCCESS) {
        free(command);
        awaited_commands--;
    }
}

void command_record(struct command *call, cl_int status, enum cct_kind kind, const char *kernel,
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
    struct call record = {operation, .start_ns = call->start_ns, .ns = api_ns,
                          .space = call->space};
    call_begin(&record, &call->origin);
    call_end(&record, &(struct counted){1, bytes, api_ns, call->operands});
    /* An object that is not known has no last release either. */
    if (!record.row && operation.kind == CCT_ALLOC && call->space == SPACE_HANDLES)
        process_lose(CCT_LOSS_DROPPED, 1);
    if (record.row && cct_kind_is_timed(operation.kind) && !row_is_paused(record.row))
        await_time(*call->event, &record);
    /* An event lives on until its callbacks have run. */
    if (succeeded && call->own_event)
        opencl.clReleaseEvent(call->own_event);
}
