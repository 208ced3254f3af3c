/* The CUPTI source: its start, and its end when another client needs CUPTI. */
#ifndef SOURCE_CUPTI_SESSION_H
#define SOURCE_CUPTI_SESSION_H

/* Call once, and only when a driver is starting: without one, CUPTI may crash. Warns on failure. */
void session_start(void);

#endif
