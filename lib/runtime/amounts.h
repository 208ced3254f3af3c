/* The limits and the period that options give, as people type them. */
#ifndef RUNTIME_AMOUNTS_H
#define RUNTIME_AMOUNTS_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_LIMIT_DEFAULT "256M"
#define TRACE_LIMIT_CHOICES "a size from 4K to 100G, such as 500M or 1.5G"

#define MAX_CONTEXTS_DEFAULT "10000000"
#define MAX_CONTEXTS_CHOICES "a whole number from 1 to 1000000000"

#define STAGE_PERIOD_DEFAULT "5"
#define STAGE_PERIOD_CHOICES "a number of seconds from 0.01 to 86400"

/* For each, NULL names the default, which is also the result of a bad text. */
bool trace_limit_named(const char *text, uint64_t *bytes);
bool max_contexts_named(const char *text, uint32_t *count);
bool stage_period_named(const char *text, uint32_t *ms);

#endif
