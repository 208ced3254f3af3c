/* Makes CUPTI hand over its records: on a timer, around a context's end, and at exit. */
#ifndef CUPTI_FLUSH_H
#define CUPTI_FLUSH_H

#include <stdint.h>

/* Call once CUDA is up, so that our exit handler runs before its own. */
void flush_start(void);

/* The finished work, unless another thread is flushing. Of the callbacks, only an API's may. */
void flush_in_callback(void);

/* The last flush before the records become another client's. Not for callbacks. */
void flush_and_stop(void);

/*
 * Call when work was submitted: if an exit handler did that, it needs one more flush. `kernel_ns`
 * is when it was launched if it is a kernel, which is sure to have a record, and otherwise 0.
 */
void flush_expect_records(uint64_t kernel_ns);

#endif
