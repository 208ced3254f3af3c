/* The summary's opening: the wall time, and each device with its busy share. */
#ifndef CLI_REPORT_SUMMARY_DEVICES_H
#define CLI_REPORT_SUMMARY_DEVICES_H

#include "lib/cli/report/summary_lines.h"

bool print_wall_and_devices(const struct summary *summary);

#endif
