/* The steps of closing, in their order. */
#include "lib/runtime/output/closing.h"

#include "lib/runtime/output/seal.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/process.h"

#include <pthread.h>

static void finish(void (*copy)(void))
{
    struct cct_writer *writer = process_writer();
    if (!writer)
        return;
    /* A pending cancellation would otherwise end the thread in the middle of exit. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    cct_writer_finish(writer);
    copy();
    pthread_setcancelstate(cancel_state, &cancel_state);
}

void closing_prepare(void)
{
    finish(staging_copy_now);
}

void closing_close(void)
{
    finish(staging_end);
    seal_profile();
}

void closing_reopen(void)
{
    struct cct_writer *writer = process_writer();
    if (!writer)
        return;
    seal_break();
    writer->store.header->finished = 0;
    staging_resume();
}
