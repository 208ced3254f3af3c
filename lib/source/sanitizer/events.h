/* What becomes of each callback outside the two API domains. doc/sanitizer.md lists the same. */
#ifndef SOURCE_SANITIZER_EVENTS_H
#define SOURCE_SANITIZER_EVENTS_H

#include "lib/source/sanitizer/callback.h"

void events_receive(const struct callback *callback);

#endif
