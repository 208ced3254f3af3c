/* The summary's lines on CUDA devices. */
#ifndef CLI_REPORT_DEVICE_TEXT_H
#define CLI_REPORT_DEVICE_TEXT_H

#include "lib/analysis/run/run.h"

bool print_devices(struct run *run, bool all);

#endif
