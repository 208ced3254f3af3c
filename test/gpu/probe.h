/*
 * A tool that only writes down what NVIDIA's libraries tell it, to settle what their documents
 * leave open. PROBE holds `cupti`, `sanitizer` or both; or `empty`, to subscribe and do nothing.
 */
#ifndef GPU_PROBE_H
#define GPU_PROBE_H

#include <stdbool.h>

bool probe_wants(const char *mode);

/* Writes one line to standard error, after the thread's id. */
void probe_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

void probe_cupti(void);
void probe_sanitizer(void);

#endif
