/*
 * Reads a run that gpucct recorded or is recording. Build with
 * `pkg-config --cflags --libs gpucct-reader`; linking this does not start profiling.
 *
 * A reader is a snapshot, for one thread at a time. Every pointer that it gives lasts until it is
 * closed. Names are UTF-8, with control characters and other bytes as \xNN.
 */
#ifndef GPUCCT_READER_H
#define GPUCCT_READER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucct_reader gpucct_reader_t;

/* The NVTX ranges that were open at some operations, and the part of them in one domain. */
typedef struct gpucct_nvtx_state gpucct_nvtx_state_t;
typedef struct gpucct_nvtx_domain gpucct_nvtx_domain_t;

/* `path` is a run's directory or one of its files. NULL on failure, with the cause in `error`. */
gpucct_reader_t *gpucct_reader_open(const char *path, char *error, size_t error_size);
void gpucct_reader_close(gpucct_reader_t *reader);

/*
 * Contexts are the nodes of the tree that `gpucct report` shows, merged over threads and processes,
 * and numbered as in its JSON. Context 0 is the whole run, and parents come before their children.
 * For a number that is no context, the name is NULL and the parent is 0.
 */
uint32_t gpucct_reader_context_count(const gpucct_reader_t *reader);
uint32_t gpucct_reader_parent(const gpucct_reader_t *reader, uint32_t context);
const char *gpucct_reader_name(const gpucct_reader_t *reader, uint32_t context);

/*
 * A metric's value at and below a context: in one NVTX state, or in all if `state` is NULL.
 * Returns 0, -EINVAL for no such context, -ENOENT for no such metric, -ENODATA for a device time
 * that the run's source does not have, or -ENOMEM.
 */
int gpucct_reader_value(gpucct_reader_t *reader, uint32_t context, const gpucct_nvtx_state_t *state,
                        const char *metric, int64_t *value);

/*
 * One call path can be reached inside different ranges, so a context has a state for each set of
 * ranges that was open at an operation at or below it. One of them may have no domain at all.
 * Past the end, or when memory is short, a state is NULL.
 */
size_t gpucct_reader_nvtx_state_count(gpucct_reader_t *reader, uint32_t context);
const gpucct_nvtx_state_t *gpucct_reader_nvtx_state(gpucct_reader_t *reader, uint32_t context,
                                                    size_t index);

/* The domains that have an open range. NULL past the end. */
size_t gpucct_nvtx_domain_count(const gpucct_nvtx_state_t *state);
const gpucct_nvtx_domain_t *gpucct_nvtx_domain(const gpucct_nvtx_state_t *state, size_t index);

/* "<default domain>" for the calls that name none. */
const char *gpucct_nvtx_domain_name(const gpucct_nvtx_domain_t *domain);

/*
 * The thread's push/pop ranges, outermost first, and the process's start/end ranges, oldest first.
 * A list ends with NULL, and `count` may be NULL. By index, a name is NULL past the end.
 */
const char *const *gpucct_nvtx_push_pop_ranges(const gpucct_nvtx_domain_t *domain, size_t *count);
const char *const *gpucct_nvtx_start_end_ranges(const gpucct_nvtx_domain_t *domain, size_t *count);
const char *gpucct_nvtx_push_pop_range(const gpucct_nvtx_domain_t *domain, size_t index);
const char *gpucct_nvtx_start_end_range(const gpucct_nvtx_domain_t *domain, size_t index);

#ifdef __cplusplus
}
#endif

#endif
