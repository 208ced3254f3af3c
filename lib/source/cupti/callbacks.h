/* The subscriber: counts driver calls on the threads that make them. */
#ifndef CUPTI_CALLBACKS_H
#define CUPTI_CALLBACKS_H

#include "lib/source/cupti/library.h"

void callbacks_receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const void *data);

/* Asks for exactly the callbacks that we use: whole domains cost time on every launch. */
bool callbacks_enable(CUpti_SubscriberHandle subscriber, struct cct_error *error);

#endif
