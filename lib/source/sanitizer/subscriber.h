/* The Compute Sanitizer API source. Each function is for a process that has chosen it. */
#ifndef SOURCE_SANITIZER_SUBSCRIBER_H
#define SOURCE_SANITIZER_SUBSCRIBER_H

#include <stdbool.h>

/*
 * The subscription must precede CUDA's start. Unless `speaks`, as in a wrapper script's children,
 * a failure is reported only if CUDA does start.
 */
void sanitizer_process_starts(bool speaks);
void sanitizer_driver_starts(void);

/* A subscription succeeds even with no driver. True if it did, and no callback has followed. */
bool sanitizer_process_ends(void);

#endif
