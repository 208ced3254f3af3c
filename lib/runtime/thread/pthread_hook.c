/* Stands in front of pthread_create. */
#include "lib/runtime/thread/pthread_hook.h"

#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/thread/creation.h"

enum {
    /* Threads that have been created and have yet to run. */
    MAX_STARTING = 4096
};

/* They are not from malloc, since freeing one would give the new thread an arena of its own. */
static struct start {
    atomic_bool is_taken;
    void *(*function)(void *);
    void *data;
    cct_frame creator;
} starts[MAX_STARTING];

static __typeof__(pthread_create) *original_create;

static struct start *take_start(void)
{
    for (struct start *start = starts; start < starts + MAX_STARTING; start++) {
        if (!start->is_taken && !atomic_exchange(&start->is_taken, true))
            return start;
    }
    return NULL;
}

static void *run_thread(void *argument)
{
    struct start *start = argument;
    void *(*function)(void *) = start->function;
    void *data = start->data;
    this_thread_creator = start->creator;
    start->is_taken = false;
    return function(data);
}

static int hook_create(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*function)(void *), void *data)
{
    cct_frame creator =
        creation_capture(&(struct creation){ORIGIN_OF_CALLER(), .kind = THREAD_CREATION});
    struct start *start = creator ? take_start() : NULL;
    if (!start)
        return original_create(thread, attributes, function, data);
    start->function = function;
    start->data = data;
    start->creator = creator;
    int error = original_create(thread, attributes, run_thread, start);
    if (error)
        start->is_taken = false;
    return error;
}

void pthread_hook_redirect(void)
{
    REDIRECT("pthread_create", hook_create, original_create);
}
