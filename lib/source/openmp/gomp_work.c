/* A header of ours takes the place of the body's data, and travels with libgomp's copies of it. */
#include "lib/source/openmp/gomp_work.h"

#include "lib/runtime/capture/work_entry.h"
#include "lib/runtime/thread/creation.h"

#include <alloca.h>
#include <stdalign.h>
#include <string.h>

/* Of a task's words. */
enum {
    COPY_FUNCTION,
    DATA_SIZE,
    DATA_ALIGNMENT,
    LOOP_FLAGS,
    TASK_FLAGS,
};

enum {
    HAS_REDUCTIONS = 1U << 12U,
    IS_DETACHED = 1U << 13U,
    LOOP_BOUNDS = 2,
};

typedef void copy_function(void *copy, void *data);

struct work {
    /*
     * libgomp takes these for the start of the data. It reads a region's reductions from the first
     * and a task loop's from the third, and writes a detached task's event or a loop's bounds.
     */
    uintptr_t head[LOOP_BOUNDS + 1];
    void (*body)(void *);
    cct_frame creator;
    /* A task's data lies this far from the header's start, and takes so many words of the head. */
    uint32_t offset;
    uint32_t written;
};

/* For work whose data stays where it is, or is copied by the program's own function. */
struct source_work {
    struct work work;
    void *data;
    copy_function *copy;
    bool is_detached;
};

static uintptr_t pass_on(gomp_function *original, const struct gomp_call *call,
                         void (*body)(void *), void *data)
{
    const uintptr_t *w = call->words;
    return original(body, data, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]);
}

static struct work work_of(const struct gomp_call *call, const struct origin *origin, uint8_t kind)
{
    struct creation creation = {*origin, kind, (uintptr_t)call->body, 0};
    return (struct work){.body = call->body, .creator = creation_capture(&creation)};
}

static void run_region(void *header)
{
    const struct source_work *region = header;
    work_entry_call(region->work.creator, region->work.body, region->data);
}

uintptr_t gomp_region(gomp_function *original, struct gomp_call *call, const struct origin *origin)
{
    struct source_work region = {work_of(call, origin, CCT_OMP_PARALLEL), .data = call->data};
    return pass_on(original, call, run_region, &region);
}

uintptr_t gomp_reducing_region(gomp_function *original, struct gomp_call *call,
                               const struct origin *origin)
{
    struct source_work region = {work_of(call, origin, CCT_OMP_PARALLEL), .data = call->data};
    memcpy(region.work.head, call->data, sizeof *region.work.head);
    return pass_on(original, call, run_region, &region);
}

static void run_task(void *header)
{
    const struct work *work = header;
    char *data = (char *)header + work->offset;
    if (work->written)
        memcpy(data, work->head, work->written * sizeof *work->head);
    work_entry_call(work->creator, work->body, data);
}

static void copy_task(void *header, void *source)
{
    const struct source_work *task = source;
    if (task->is_detached)
        memcpy(task->data, task->work.head, sizeof *task->work.head);
    memcpy(header, &task->work, sizeof task->work);
    task->copy((char *)header + task->work.offset, task->data);
}

/*
 * A task without a copy function must not get one: libgomp then could not discard it when it is
 * cancelled, and would put every copy of an undeferred loop on the stack. Its data is small, since
 * GCC gives a copy function to any task with an array or a structure.
 */
__attribute__((always_inline)) static inline uintptr_t
make_task(gomp_function *original, struct gomp_call *call, struct source_work *task)
{
    uintptr_t *words = call->words;
    size_t size = words[DATA_SIZE];
    size_t alignment =
        words[DATA_ALIGNMENT] > alignof(struct work) ? words[DATA_ALIGNMENT] : alignof(struct work);
    task->work.offset = (uint32_t)((sizeof task->work + alignment - 1) & -alignment);
    task->data = call->data;
    task->copy = (copy_function *)words[COPY_FUNCTION];
    words[DATA_SIZE] += task->work.offset;
    words[DATA_ALIGNMENT] = alignment;
    if (task->copy) {
        words[COPY_FUNCTION] = (uintptr_t)copy_task;
        return pass_on(original, call, run_task, task);
    }
    char *header = alloca(words[DATA_SIZE] + alignment);
    header += -(uintptr_t)header & (alignment - 1);
    memcpy(header, &task->work, sizeof task->work);
    if (call->data)
        memcpy(header + task->work.offset, call->data, size);
    return pass_on(original, call, run_task, header);
}

uintptr_t gomp_task(gomp_function *original, struct gomp_call *call, const struct origin *origin)
{
    struct source_work task = {work_of(call, origin, CCT_OMP_TASK),
                               .is_detached =
                                   (call->words[TASK_FLAGS] & IS_DETACHED) && call->data};
    task.work.written = task.is_detached && !call->words[COPY_FUNCTION];
    return make_task(original, call, &task);
}

uintptr_t gomp_task_loop(gomp_function *original, struct gomp_call *call,
                         const struct origin *origin)
{
    struct source_work task = {.work = work_of(call, origin, CCT_OMP_TASK)};
    task.work.written = LOOP_BOUNDS;
    if (call->words[LOOP_FLAGS] & HAS_REDUCTIONS)
        memcpy(task.work.head, call->data, sizeof task.work.head);
    return make_task(original, call, &task);
}
