/* Makes CUPTI hand over its records: on a timer, before a context goes, and at exit. */
#ifndef CUPTI_FLUSH_H
#define CUPTI_FLUSH_H

/* Call once CUDA is up, so that our exit handler runs before its own. */
void flush_start(void);

void flush_before_teardown(void);

/* Call when work was submitted: if an exit handler did that, it needs one more flush. */
void flush_expect_records(void);

#endif
