/* The Compute Sanitizer API source. */
#ifndef SOURCE_SANITIZER_SUBSCRIBER_H
#define SOURCE_SANITIZER_SUBSCRIBER_H

/* For a process that has chosen it. */
void sanitizer_driver_starts(void);

#endif
