/* The steps of closing, in their order. */
#include "lib/runtime/output/closing.h"

#include "cct/base/keep.h"
#include "lib/runtime/output/perf_map.h"
#include "lib/runtime/output/seal.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/process.h"

static void finish(void (*copy)(void))
{
    struct cct_writer *writer = process_writer();
    if (!writer)
        return;
    /* A pending cancellation would otherwise end the thread in the middle of exit. */
    DEFER_CANCELLATION;
    perf_map_note_replaced_code(writer);
    cct_writer_finish(writer);
    copy();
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
