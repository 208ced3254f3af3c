/* The events of ours that a PAPI tool was asked for, on its command line or in PAPI_EVENTS. */
#ifndef ANALYSIS_EVENTS_REQUESTS_H
#define ANALYSIS_EVENTS_REQUESTS_H

#include "lib/common/job/environment.h"

/* `name` is without SDE_PREFIX, and lasts only for the call. */
typedef void request_visitor(const char *name, void *data);

void requests_visit(char *const *arguments, request_visitor *visit, void *data);

/*
 * An argument or a list with each name as PAPI has it, where it was written as in the source. For
 * the caller to free; NULL when memory is short.
 */
char *requests_respell(const char *text);

#endif
