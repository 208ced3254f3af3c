/* The limits and the times that options give, as people type them. */
#ifndef COMMON_TEXT_OPTION_VALUES_H
#define COMMON_TEXT_OPTION_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#define TIMELINE_LIMIT_DEFAULT "256M"
#define TIMELINE_LIMIT_CHOICES "a size from 4K to 100G, such as 500M or 1.5G"

#define MAX_CONTEXTS_DEFAULT "10000000"
#define MAX_CONTEXTS_CHOICES "a whole number from 1 to 1G, such as 500000 or 20M"

#define STAGE_PERIOD_DEFAULT "5"
#define PERIOD_CHOICES "a time from 0.01 to 86400 seconds, such as 0.5, 250ms or 2min"

#define DELAY_CHOICES "a time of at most 365 days, such as 30, 500ms or 2min"
#define DURATION_CHOICES "a time from 1 ms to 365 days, such as 30, 500ms or 2min"

/* For each, NULL names the default, which is also the result of a bad text. */
bool timeline_limit_named(const char *text, uint64_t *bytes);
bool max_contexts_named(const char *text, uint32_t *count);
bool period_named(const char *text, uint32_t *ms);

/* The default of both is 0, for none. */
bool delay_named(const char *text, uint64_t *ns);
bool duration_named(const char *text, uint64_t *ns);

#endif
