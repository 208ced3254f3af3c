/* A report as one JSON object. */
#ifndef CLI_REPORT_JSON_H
#define CLI_REPORT_JSON_H

#include "lib/cli/report/common/view.h"

bool json_report(const struct report *report, const struct view *view);

#endif
