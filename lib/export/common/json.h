/* What JSON reports and the page say of a device wherever they name one. */
#ifndef EXPORT_COMMON_JSON_H
#define EXPORT_COMMON_JSON_H

#include "lib/analysis/run/run.h"

#include <jansson.h>

/*
 * Adds "device", and "uuid" and "device_name" if they are known, for an index into the run's
 * devices; nothing for 0. Consumes `object`, and gives NULL if it or the addition failed.
 */
json_t *json_with_device(json_t *object, const struct run *run, uint32_t device);

#endif
