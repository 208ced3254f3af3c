/* Wall time, busy time and the idle view as JSON, for the report and for the page. */
#ifndef EXPORT_COMMON_IDLE_JSON_H
#define EXPORT_COMMON_IDLE_JSON_H

#include "lib/export/common/findings_json.h"

/* Each gives an object of members, or NULL when memory is short. */
json_t *json_of_wall_time(const struct run *run);
json_t *json_of_idle_view(const struct findings_request *request);

/* For an index into the run's devices. It has no members if that has no busy time. */
json_t *json_of_busy_time(const struct run *run, uint32_t device);

#endif
