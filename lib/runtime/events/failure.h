/* A source's failures: on standard error, and in the profile for whoever reads it without the log.
 */
#ifndef RUNTIME_EVENTS_FAILURE_H
#define RUNTIME_EVENTS_FAILURE_H

#include "cct/base/clock.h"
#include "cct/base/error.h"

/* Counts a failure and keeps its cause. It opens a profile if there is none. */
void failure_record(const char *cause);

/* The same, with a warning. */
void failure_report(const char *consequence, const struct cct_error *error);

/* The same for a source that has worked until now, or until an earlier moment. */
#define failure_report_gap(...) failure_report_gap_since(cct_now_ns(), __VA_ARGS__)
void failure_report_gap_since(uint64_t since_ns, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
