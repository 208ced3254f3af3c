/* Collects a command's device times from its event's completion callback. */
#ifndef SOURCE_OPENCL_COMPLETION_H
#define SOURCE_OPENCL_COMPLETION_H

#include "lib/source/opencl/outstanding.h"

/* The command has its row. This calls outstanding_end, sooner or later. */
void completion_await(struct outstanding *command, cl_event event);

/* As `flush` of struct source. */
void completion_flush(void);

/* For an exit: the same, unless there has been no command since the last such wait. */
void completion_flush_at_exit(void);

#endif
