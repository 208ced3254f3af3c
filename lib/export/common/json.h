/* What the JSON of every command, and the page, is built with. */
#ifndef EXPORT_COMMON_JSON_H
#define EXPORT_COMMON_JSON_H

#include "lib/analysis/run/run.h"

#include <jansson.h>

/* Each consumes its values, and gives NULL if one is NULL or the addition failed. */
json_t *json_with_item(json_t *list, json_t *item);
json_t *json_with_member(json_t *object, const char *key, json_t *value);
json_t *json_with_members(json_t *object, json_t *members);

/*
 * Adds "device", and "uuid" and "device_name" if they are known, for an index into the run's
 * devices; nothing for 0. The keys are the same everywhere, so that a script can join lists by
 * them.
 */
json_t *json_with_device(json_t *object, const struct run *run, uint32_t device);

json_t *json_of_warnings(const struct run *run);

/* The labels of the open ranges, the outermost first. */
json_t *json_of_ranges(const struct run *run, uint32_t ranges);

/* For json_pack's "so*", which leaves the member out for NULL. */
static inline json_t *json_integer_if(bool present, int64_t value)
{
    return present ? json_integer(value) : NULL;
}

/* Writes `before` to standard output, and then `value`, which it consumes. False for NULL. */
bool json_print(const char *before, json_t *value, size_t flags);

#endif
