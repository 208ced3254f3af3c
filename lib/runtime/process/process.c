/* Shows the writer to other threads only once its file is ready. */
#include "lib/runtime/process/process.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/process/process_local.h"

#include <string.h>

struct process {
    _Atomic bool is_recording;
    struct cct_writer writer;
};

PROCESS_LOCAL(struct process, process)

_Atomic uint64_t profiles_opened;
_Atomic bool recording_paused;

struct cct_writer *process_writer(void)
{
    return process_locals && process()->is_recording ? &process()->writer : NULL;
}

struct cct_writer *process_unopened_writer(void)
{
    return &process()->writer;
}

void process_begin_recording(void)
{
    process()->is_recording = true;
    profiles_opened++;
}

void process_lose(enum cct_loss loss, uint64_t count)
{
    struct cct_writer *writer = process_writer();
    if (!writer)
        return;
    cct_writer_lose(writer, loss, count);
    if (loss == CCT_LOSS_DROPPED)
        process_warn_of_shortage();
}

bool process_is_first_shortage(void)
{
    static atomic_bool met;
    return !met && !atomic_exchange(&met, true);
}

void process_warn_of_shortage(void)
{
    const struct cct_writer *writer = process_writer();
    if (!writer || !process_is_first_shortage())
        return;
    int error = writer->store.error;
    if (error)
        warn_line("cannot grow %s: %s; meanwhile new work goes to <overflow>, or is counted as "
                  "dropped",
                  writer->store.path, strerror(error));
    else
        warn_line("out of memory, or a GPU call in a signal handler; such work goes to <overflow>, "
                  "or is counted as lost");
}

void process_lose_detail(void)
{
    process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
    process_warn_of_shortage();
}
