/* The buffers that CUPTI holds, and since when. Safe on any thread. */
#ifndef SOURCE_CUPTI_LENT_BUFFERS_H
#define SOURCE_CUPTI_LENT_BUFFERS_H

#include <stdbool.h>
#include <stdint.h>

/* False when memory is short. */
bool lent_buffers_add(const void *buffer);

/* Gives when it was lent, or 0 for another client's buffer. */
uint64_t lent_buffers_remove(const void *buffer);

/* Call once CUPTI will give none of them back. */
void lent_buffers_forget(void);

/* All work that started before this time has had its record delivered. */
uint64_t lent_buffers_settled_ns(void);

#endif
