/* Receives CUPTI's callbacks. */
#ifndef SOURCE_CUPTI_SUBSCRIBER_H
#define SOURCE_CUPTI_SUBSCRIBER_H

#include "lib/common/cuda/cupti.h"

/* CUPTI has shut itself down, and calling it would start it again. */
extern _Atomic bool subscriber_has_failed;

void subscriber_receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *payload);

/* Asks for the callbacks, in a new subscription. */
bool subscriber_enable(struct cct_error *error);

/* If it was asked for. The first call does this, so only a later subscription needs to. */
void subscriber_start_unified_memory(void);

#endif
