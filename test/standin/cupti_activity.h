/* The stand-in CUPTI's activity records. */
#ifndef STANDIN_CUPTI_ACTIVITY_H
#define STANDIN_CUPTI_ACTIVITY_H

#include "test/standin/standin.h"

void activity_submit(const struct work *work);
void activity_finish_work(void);

/* What the tool has registered, for a benchmark that plays CUPTI's part itself. */
CUpti_CallbackFunc standin_subscriber(void);
CUpti_BuffersCallbackCompleteFunc standin_buffer_receiver(void);

enum {
    LARGEST_RECORD = 256
};

/* Writes the record as the real library lays it out, and returns its size. `start` 0 means untimed.
 */
size_t activity_encode(uint8_t *out, const struct work *work, uint64_t start);

#endif
