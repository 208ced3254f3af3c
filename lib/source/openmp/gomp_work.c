/* A header of ours takes the place of the body's data, and travels with libgomp's copies of it. */
#include "lib/source/openmp/gomp_work.h"

#include "lib/runtime/capture/work_entry.h"
#include "lib/runtime/thread/creation.h"

#include <alloca.h>
#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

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

/* Field by field and in place: copying a header that was just written stalls the processor. */
static inline void begin_work(struct work *work, struct gomp_call *call, uint8_t kind)
{
    call->creation.kind = kind;
    work->creator = creation_capture(&call->creation);
    work->body = (void (*)(void *))call->creation.body;
}

static void run_region(void *header)
{
    const struct source_work *region = header;
    work_entry_call(region->work.creator, region->work.body, region->data);
}

uintptr_t gomp_region(gomp_function *original, struct gomp_call *call)
{
    struct source_work region = {.data = call->data};
    begin_work(&region.work, call, CCT_OMP_PARALLEL);
    return pass_on(original, call, run_region, &region);
}

uintptr_t gomp_reducing_region(gomp_function *original, struct gomp_call *call)
{
    struct source_work region = {.data = call->data};
    begin_work(&region.work, call, CCT_OMP_PARALLEL);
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

/* What libgomp does with the start of a task's data. `written` counts words, beside an event. */
struct head_use {
    bool is_read;
    bool is_detached;
    uint32_t written;
};

static inline void begin_task(struct work *work, struct gomp_call *call, struct head_use use)
{
    uintptr_t *words = call->words;
    begin_work(work, call, CCT_OMP_TASK);
    work->offset = (uint32_t)((sizeof *work + words[DATA_ALIGNMENT] - 1) & -words[DATA_ALIGNMENT]);
    work->written = use.written;
    words[DATA_SIZE] += work->offset;
    if (use.is_read && call->data)
        memcpy(work->head, call->data, sizeof work->head);
}

__attribute__((noinline)) static uintptr_t
make_copied_task(gomp_function *original, struct gomp_call *call, struct head_use use)
{
    struct source_work task = {
        .data = call->data, (copy_function *)call->words[COPY_FUNCTION], use.is_detached};
    begin_task(&task.work, call, use);
    call->words[COPY_FUNCTION] = (uintptr_t)copy_task;
    return pass_on(original, call, run_task, &task);
}

/*
 * A task without a copy function must not get one: libgomp then could not discard it when it is
 * cancelled, and would put every copy of an undeferred loop on the stack. Its data is small, since
 * GCC gives a copy function to any task with an array or a structure.
 */
__attribute__((always_inline)) static inline uintptr_t
make_task(gomp_function *original, struct gomp_call *call, struct head_use use)
{
    size_t size = call->words[DATA_SIZE];
    size_t alignment = call->words[DATA_ALIGNMENT] =
        MAX(call->words[DATA_ALIGNMENT], alignof(struct work));
    if (call->words[COPY_FUNCTION])
        return make_copied_task(original, call, use);
    char *header = alloca(sizeof(struct work) + size + 2 * alignment);
    header += -(uintptr_t)header & (alignment - 1);
    struct work *work = (struct work *)header;
    use.written += use.is_detached;
    begin_task(work, call, use);
    if (call->data)
        memcpy(header + work->offset, call->data, size);
    return pass_on(original, call, run_task, header);
}

uintptr_t gomp_task(gomp_function *original, struct gomp_call *call)
{
    bool is_detached = (call->words[TASK_FLAGS] & IS_DETACHED) && call->data;
    return make_task(original, call, (struct head_use){.is_detached = is_detached});
}

uintptr_t gomp_task_loop(gomp_function *original, struct gomp_call *call)
{
    bool has_reductions = call->words[LOOP_FLAGS] & HAS_REDUCTIONS;
    return make_task(original, call, (struct head_use){has_reductions, .written = LOOP_BOUNDS});
}
