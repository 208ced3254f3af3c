/*
 * Three facts bound a command's start. It follows every start that had been reported when its call
 * began. In a queue that keeps its order, it follows the commands whose calls had returned by then.
 * And while the driver holds it back, it follows every start that has been reported so far. Only
 * the last takes a question to the driver, which a thread of ours asks while any work is unsettled.
 */
#include "lib/source/opencl/outstanding.h"

#include "cct/format/interval.h"
#include "lib/runtime/busy/busy.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/thread/thread.h"

#include <search.h>
#include <sys/param.h>

#define POLL_PERIOD_NS (200 * CCT_NS_PER_MS)

enum {
    RECORDS_AT_ONCE = 256
};

/* A thread slot's spare records. Any thread gives them back, and the slot takes all at once. */
struct command_pool {
    struct outstanding *spare;
    struct outstanding *_Atomic returned;
};

struct device_commands {
    /* Those that are in no ring yet, the newest on top. */
    struct outstanding *_Atomic arrived;
    _Atomic uint32_t count;
    _Atomic bool has_unsettled_work;
    /* It guards the rest and the rings, and is never held during a call to the driver. */
    struct cct_lock lock;
    LIST_HEAD(, outstanding) firsts;
    /* Just after the latest start that has been reported. */
    uint64_t reported_ns;
    uint64_t settled_ns;
    uint64_t lag_ns;
};

struct all_commands {
    struct device_commands of[CCT_LAST_DEVICE + 1];
    _Atomic bool needs_poller;
    _Atomic bool has_poller;
    _Atomic bool has_stopped;
    sem_t wake;
    /* It is odd during a poll. */
    _Atomic uint64_t poll_steps;
};

SLOT_LOCAL(struct command_pool, pool_of)
PROCESS_LOCAL(struct all_commands, all)

static void push(struct outstanding *_Atomic *stack, struct outstanding *command)
{
    struct outstanding *top = atomic_load_explicit(stack, memory_order_relaxed);
    do
        command->below = top;
    while (!atomic_compare_exchange_weak(stack, &top, command));
}

static struct outstanding *take_record(struct command_pool *pool)
{
    if (!pool->spare)
        pool->spare = atomic_exchange(&pool->returned, NULL);
    if (!pool->spare) {
        pool->spare = process_private_pages(RECORDS_AT_ONCE * sizeof *pool->spare);
        for (int i = 1; pool->spare && i < RECORDS_AT_ONCE; i++)
            pool->spare[i - 1].below = &pool->spare[i];
    }
    struct outstanding *command = pool->spare;
    if (command)
        pool->spare = command->below;
    return command;
}

static bool keeps_order(cl_command_queue queue)
{
    cl_command_queue_properties flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (queue)
        opencl.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    return !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

struct outstanding *outstanding_begin(cl_command_queue queue, uint32_t device, uint64_t entered_ns)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return NULL;
    struct outstanding *command = take_record(pool_of(thread));
    thread_leave(thread);
    if (!command) {
        process_warn_of_shortage();
        return NULL;
    }
    struct device_commands *commands = &all()->of[device];
    *command = (struct outstanding){.queue = queue,
                                    .device = device,
                                    .id = commands->count++,
                                    .is_in_order = keeps_order(queue),
                                    .entered_ns = entered_ns,
                                    .users = 2,
                                    .pool = pool_of(thread)};
    push(&commands->arrived, command);
    return command;
}

void outstanding_release(struct outstanding *command)
{
    if (--command->users > 0)
        return;
    if (command->witness)
        opencl.clReleaseEvent(command->witness);
    push(&command->pool->returned, command);
}

static void make_first(struct device_commands *commands, struct outstanding *command)
{
    command->is_first = true;
    LIST_INSERT_HEAD(&commands->firsts, command, firsts);
}

static void join_ring(struct device_commands *commands, struct outstanding *command)
{
    struct outstanding *first = LIST_FIRST(&commands->firsts);
    while (first && first->queue != command->queue)
        first = LIST_NEXT(first, firsts);
    command->floor_ns = commands->reported_ns;
    if (first) {
        insque(command, first->previous);
    } else {
        command->next = command->previous = command;
        make_first(commands, command);
    }
}

/* This comes before each rise of `reported_ns`, so their calls began after all that it stands for.
 */
static void admit_arrivals(struct device_commands *commands)
{
    struct outstanding *oldest = NULL;
    for (struct outstanding *top = atomic_exchange(&commands->arrived, NULL), *below; top;
         top = below) {
        below = top->below;
        top->below = oldest;
        oldest = top;
    }
    for (; oldest; oldest = oldest->below)
        join_ring(commands, oldest);
}

/* Whether `later`, and so the rest of the ring, runs after `first`. Threads may share a queue. */
static bool must_follow(const struct outstanding *later, const struct outstanding *first)
{
    uint64_t returned_ns = first->returned_ns;
    return first->is_in_order && returned_ns && returned_ns < later->entered_ns;
}

static void leave_ring(struct device_commands *commands, struct outstanding *command,
                       uint64_t started_ns)
{
    struct outstanding *next = command->next;
    if (!next)
        return;
    remque(command);
    command->next = NULL;
    if (!command->is_first)
        return;
    LIST_REMOVE(command, firsts);
    if (next == command)
        return;
    make_first(commands, next);
    next->floor_ns = MAX(next->floor_ns, command->floor_ns);
    if (must_follow(next, command))
        next->floor_ns = MAX(next->floor_ns, started_ns);
}

/* `proven_ns` is what a poll has found, or 0. */
static void settle_and_unlock(struct device_commands *commands, uint64_t proven_ns)
{
    uint64_t floor_ns = commands->reported_ns;
    for (const struct outstanding *first = LIST_FIRST(&commands->firsts); first;
         first = LIST_NEXT(first, firsts))
        floor_ns = MIN(floor_ns, first->floor_ns);
    uint64_t settled_ns = MAX(commands->settled_ns, MAX(floor_ns, proven_ns));
    commands->settled_ns = settled_ns;
    commands->has_unsettled_work = settled_ns < commands->reported_ns;
    uint64_t lag_ns = commands->lag_ns;
    cct_unlock(&commands->lock);
    busy_settle_device(CCT_OPENCL, (uint32_t)(commands - all()->of) - 1, settled_ns, lag_ns);
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_COMPLETE;
    opencl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* A driver may call a running command submitted, which is also the state of an unset user event. */
bool event_is_held(cl_event event)
{
    cl_int status = status_of(event);
    cl_command_type type = 0;
    if (status == CL_SUBMITTED)
        opencl.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    return status == CL_QUEUED || type == CL_COMMAND_USER;
}

/* Lists the commands that may be the next of their queues to start, and becomes a user of each. */
static struct outstanding *list_candidates(struct device_commands *commands)
{
    struct outstanding *list = NULL;
    for (struct outstanding *first = LIST_FIRST(&commands->firsts); first;
         first = LIST_NEXT(first, firsts)) {
        struct outstanding *command = first;
        do {
            command->users++;
            command->held_ns = MAX(command->held_ns, MAX(command->floor_ns, first->floor_ns));
            command->next_polled = list;
            list = command;
            command = command->next;
        } while (command != first && !must_follow(command, first));
    }
    return list;
}

/* PoCL calls no callback for a command that has failed. Others do, so the record must stay. */
static void drop_failed(struct device_commands *commands, struct outstanding *command)
{
    opencl.clReleaseEvent(atomic_exchange(&command->witness, NULL));
    cct_lock(&commands->lock);
    leave_ring(commands, command, 0);
    cct_unlock(&commands->lock);
}

/* True if it dropped a command, behind which there may be more. */
static bool poll_device(struct device_commands *commands)
{
    cct_lock(&commands->lock);
    admit_arrivals(commands);
    uint64_t reported_ns = commands->reported_ns;
    struct outstanding *list = list_candidates(commands);
    cct_unlock(&commands->lock);

    uint64_t proven_ns = reported_ns;
    bool has_dropped = false;
    while (list) {
        struct outstanding *command = list;
        list = command->next_polled;
        cl_event witness = command->witness;
        if (witness && event_is_held(witness)) {
            command->held_ns = reported_ns;
        } else if (witness && status_of(witness) < 0) {
            drop_failed(commands, command);
            has_dropped = true;
        }
        proven_ns = MIN(proven_ns, command->held_ns);
        outstanding_release(command);
    }
    cct_lock(&commands->lock);
    settle_and_unlock(commands, proven_ns);
    return has_dropped;
}

static void *keep_polling(void *unused)
{
    (void)unused;
    while (!all()->has_stopped) {
        await_post(&all()->wake, POLL_PERIOD_NS);
        all()->poll_steps++;
        for (int device = 0; device <= CCT_LAST_DEVICE; device++) {
            struct device_commands *commands = &all()->of[device];
            while (commands->has_unsettled_work && !all()->has_stopped && poll_device(commands))
                continue;
        }
        all()->poll_steps++;
    }
    return NULL;
}

static void start_poller(void)
{
    if (all()->needs_poller || atomic_exchange(&all()->needs_poller, true))
        return;
    KEEP_ERRNO;
    sem_init(&all()->wake, 0, 0);
    all()->has_poller = thread_start_detached("gpucct-opencl", keep_polling, NULL);
}

/* Its work is added first: once the command has left, any thread may settle past it. */
void outstanding_end(struct outstanding *command, const struct busy_work *work, uint64_t lag_ns)
{
    struct device_commands *commands = &all()->of[command->device];
    uint64_t started_ns = work ? work->start_ns + 1 : 0;
    if (work)
        busy_add(CCT_OPENCL, work, 1, 0);
    cct_lock(&commands->lock);
    admit_arrivals(commands);
    leave_ring(commands, command, started_ns);
    commands->reported_ns = MAX(commands->reported_ns, started_ns);
    commands->lag_ns = work ? lag_ns : commands->lag_ns;
    settle_and_unlock(commands, 0);
    if (commands->has_unsettled_work)
        start_poller();
    outstanding_release(command);
}

static bool has_unsettled_work(void)
{
    for (int device = 0; device <= CCT_LAST_DEVICE; device++) {
        if (all()->of[device].has_unsettled_work)
            return true;
    }
    return false;
}

/* The poller does it, since the caller may be ending a process whose threads hold any lock. */
void outstanding_flush(void)
{
    if (!process_writer() || !all()->has_poller || !has_unsettled_work())
        return;
    uint64_t steps = all()->poll_steps;
    uint64_t after_whole_poll = steps + steps % 2 + 2;
    sem_post(&all()->wake);
    WAIT_WHILE(all()->poll_steps < after_whole_poll && !all()->has_stopped, THREAD_WAIT_NS / 4);
}

void outstanding_stop_polling(void)
{
    if (!process_writer())
        return;
    all()->has_stopped = true;
    WAIT_WHILE(all()->poll_steps % 2, THREAD_WAIT_NS / 4);
}
