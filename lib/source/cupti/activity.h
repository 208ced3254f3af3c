/* CUPTI's activity records, which bring the device times. */
#ifndef CUPTI_ACTIVITY_SOURCE_H
#define CUPTI_ACTIVITY_SOURCE_H

#include "lib/runtime/correlation.h"
#include "lib/source/cupti/library.h"

extern struct correlation activity_correlation;
extern _Atomic uint64_t activity_buffers_received;

bool activity_enable(struct cct_error *error);

#endif
