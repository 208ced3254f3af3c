/* Gives each command's times to its row, to the timeline and to its device's busy time. */
#include "lib/source/opencl/completion.h"

#include "lib/runtime/events/device_time.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/rows/kernels.h"
#include "lib/source/opencl/clocks.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_SILENCE_NS (100 * CCT_NS_PER_MS)
#define LONGEST_WAIT_NS CCT_NS_PER_SECOND

enum {
    MAX_QUEUES = 1024
};

static _Atomic int64_t awaited_commands;
static _Atomic bool has_new_commands;
static pid_t driver_pid;
static _Atomic pthread_t flushed_by;

/* The timeline's number for a queue: from 1, in the order of first use. */
static uint32_t stream_of(cl_command_queue queue)
{
    static _Atomic(cl_command_queue) queues[MAX_QUEUES];
    for (uint32_t i = 0; i < MAX_QUEUES; i++) {
        cl_command_queue seen = queues[i];
        if ((!seen && atomic_compare_exchange_strong(&queues[i], &seen, queue)) || seen == queue)
            return i + 1;
    }
    return CCT_LAST_STREAM;
}

/* 0 if the driver has none. */
static uint64_t time_of(cl_event event, cl_profiling_info which)
{
    cl_ulong time = 0;
    cl_int status = opencl.clGetEventProfilingInfo(event, which, sizeof time, &time, NULL);
    return status == CL_SUCCESS ? time : 0;
}

static void note_launch(const struct outstanding *command, const struct timeline_work *work)
{
    if (command->row->kind == CCT_KERNEL)
        kernels_note_launch_without_slot(
            command->row, &(struct cct_configuration_key){.shape = command->shape}, work);
}

static void add_times(struct outstanding *command, uint64_t queued, uint64_t start, uint64_t end)
{
    bool knows_call = queued != 0 && queued <= start;
    struct clock_offsets offsets =
        clocks_compare(command->device, command->entered_ns, command->returned_ns,
                       knows_call ? queued : start, end);
    struct device_time time = {
        {command->device, command->stream, start + offsets.present, end - start},
        .operations = 1,
        TIME_IN_CALL,
        .call.record = command->in_timeline};
    device_time_add(command->row, &time);
    note_launch(command, &time.work);
    struct busy_work work = {command->row,          knows_call ? queued + offsets.fixed : 0,
                             start + offsets.fixed, end + offsets.fixed,
                             command->id,           command->device - 1};
    outstanding_end(command, &work, offsets.present - offsets.fixed);
}

static void on_complete(cl_event event, cl_int status, void *data)
{
    struct outstanding *command = data;
    if (!outstanding_is_own(command))
        return;
    uint64_t start = status == CL_COMPLETE ? time_of(event, CL_PROFILING_COMMAND_START) : 0;
    uint64_t end = start ? time_of(event, CL_PROFILING_COMMAND_END) : 0;
    if (start && end >= start) {
        add_times(command, time_of(event, CL_PROFILING_COMMAND_QUEUED), start, end);
    } else {
        note_launch(command, NULL);
        outstanding_end(command, NULL, 0);
    }
    awaited_commands--;
}

/* A callback may trail the clFinish that waited for its command. Unfinished work stays untimed. */
static void await_times(void)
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

void completion_flush(void)
{
    await_times();
    outstanding_flush();
}

/*
 * A driver's threads may still be compiling a queued kernel, with objects that exit handlers
 * destroy. So the wait comes before all of those, and is repeated only for the commands that they
 * add.
 */
void completion_flush_at_exit(void)
{
    if (getpid() == driver_pid && atomic_exchange(&has_new_commands, false))
        await_times();
    outstanding_stop_polling();
}

static void await_at_exit(void)
{
    completion_flush_at_exit();
    flushed_by = pthread_self();
}

/* Registered once the driver is up, so that it runs before the driver's own exit handlers. */
static void watch_exit(void)
{
    driver_pid = getpid();
    atexit(await_at_exit);
}

void completion_await(struct outstanding *command, cl_event event)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    flush_again_at_exit(&flushed_by, await_at_exit);

    if (command->in_timeline)
        command->stream = stream_of(command->queue);
    awaited_commands++;
    atomic_store_explicit(&has_new_commands, true, memory_order_relaxed);
    cl_int status = opencl.clSetEventCallback(event, CL_COMPLETE, on_complete, command);
    if (status != CL_SUCCESS)
        on_complete(event, status, command);
}
