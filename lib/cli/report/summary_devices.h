/* The summary's opening: the wall time, and each device with its busy share. */
#ifndef CLI_REPORT_SUMMARY_DEVICES_H
#define CLI_REPORT_SUMMARY_DEVICES_H

#include "lib/cli/report/common/view.h"

bool print_wall_and_devices(struct report *report);

#endif
