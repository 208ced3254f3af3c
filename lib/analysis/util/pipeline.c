/* Each worker takes the next index, prepares it, and waits for its turn to finish it. */
#include "lib/analysis/util/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORKERS = 64
};

struct state {
    const struct pipeline *pipeline;
    _Atomic size_t next;
    _Atomic bool stopped;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn;
};

static void finish_in_turn(struct state *state, size_t index, void *item)
{
    const struct pipeline *pipeline = state->pipeline;
    pthread_mutex_lock(&state->lock);
    while (state->turn != index)
        pthread_cond_wait(&state->turn_passed, &state->lock);
    if (!state->stopped && !pipeline->finish(pipeline->data, index, item))
        state->stopped = true;
    state->turn++;
    pthread_cond_broadcast(&state->turn_passed);
    pthread_mutex_unlock(&state->lock);
}

static void *work(void *data)
{
    struct state *state = data;
    const struct pipeline *pipeline = state->pipeline;
    void *item = malloc(pipeline->item_size);
    for (size_t index; item && !state->stopped && (index = state->next++) < pipeline->count;) {
        memset(item, 0, pipeline->item_size);
        pipeline->prepare(pipeline->data, index, item);
        finish_in_turn(state, index, item);
        pipeline->release(item);
    }
    free(item);
    return NULL;
}

bool pipeline_run(const struct pipeline *pipeline)
{
    struct state state = {.pipeline = pipeline,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .turn_passed = PTHREAD_COND_INITIALIZER};
    cpu_set_t cores;
    bool is_parallel = !pipeline->is_serial && sched_getaffinity(0, sizeof cores, &cores) == 0;
    size_t wanted = is_parallel ? (size_t)CPU_COUNT(&cores) : 1;
    pthread_t helpers[MAX_WORKERS];
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < pipeline->count && started < MAX_WORKERS &&
           pthread_create(&helpers[started], NULL, work, &state) == 0)
        started++;
    work(&state);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return !state.stopped && state.turn == pipeline->count;
}
