/* The CUPTI source. */
#ifndef CUPTI_SUBSCRIBER_H
#define CUPTI_SUBSCRIBER_H

/* Call once, and only when a driver is starting: without one, CUPTI may crash. Warns on failure. */
void cupti_start(void);

#endif
