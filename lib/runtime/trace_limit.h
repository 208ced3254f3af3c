/* The timeline's size limit, as people type it. */
#ifndef RUNTIME_TRACE_LIMIT_H
#define RUNTIME_TRACE_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_LIMIT_DEFAULT "256M"
#define TRACE_LIMIT_CHOICES "a size from 4K to 100G, such as 500M or 1.5G"

/* NULL names the default, which is also what a bad size leaves in `bytes`. */
bool trace_limit_named(const char *text, uint64_t *bytes);

#endif
