/* Prepares items on every core, and finishes them one at a time in their order. */
#ifndef ANALYSIS_UTIL_PIPELINE_H
#define ANALYSIS_UTIL_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

/* Each core has one item at a time, which starts zeroed. */
struct pipeline {
    size_t count;
    size_t item_size;
    void (*prepare)(void *data, size_t index, void *item);
    /* False stops the pipeline. */
    bool (*finish)(void *data, size_t index, void *item);
    /* For every item that was prepared, even if it was not finished. */
    void (*release)(void *item);
    void *data;
    /* All is done on the caller's thread. */
    bool is_serial;
};

/* False if it was stopped, or if memory is short. */
bool pipeline_run(const struct pipeline *pipeline);

#endif
