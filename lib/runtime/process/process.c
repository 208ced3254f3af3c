/* Starts the process's profile when there is first something to record. */
#include "lib/runtime/process/process.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/output/output.h"
#include "lib/runtime/output/seal.h"
#include "lib/runtime/thread/overflow.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static struct process *_Atomic the_process;
static void (*_Atomic on_start)(void);

void *process_private_pages(size_t size)
{
    void *pages = cct_pages_alloc(size);
    /* Kernels before 4.14 refuse this, and leave it to the fork handlers. */
    if (pages)
        madvise(pages, size, MADV_WIPEONFORK);
    return pages;
}

static void forget_parent(void)
{
    memset(the_process, 0, sizeof *the_process);
}

static void allocate_process(void)
{
    the_process = process_private_pages(sizeof *the_process);
    if (the_process)
        pthread_atfork(NULL, NULL, forget_parent);
    else
        warn_line("nothing will be recorded: out of memory");
}

struct process *process_current(void)
{
    struct process *process = the_process;
    return process && process->state == PROCESS_RECORDING ? process : NULL;
}

void process_on_start(void (*function)(void))
{
    on_start = function;
}

static void open_profile(struct process *process)
{
    process->state = output_open(process) ? PROCESS_RECORDING : PROCESS_FAILED;
    if (process->state == PROCESS_RECORDING && on_start)
        on_start();
}

struct process *process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allocate_process);
    struct process *process = the_process;
    if (process && process->state == PROCESS_UNSTARTED) {
        /* Before our lock: a thread that holds the loader's may be waiting for ours. */
        loader_try_lock();
        libunwind_load();
        cct_lock(&process->lock);
        if (process->state == PROCESS_UNSTARTED)
            open_profile(process);
        cct_unlock(&process->lock);
    }
    return process_current();
}

void process_lose(enum cct_loss loss, uint64_t count)
{
    struct process *process = process_current();
    if (!process)
        return;
    cct_writer_lose(&process->writer, loss, count);
    if (loss == CCT_LOSS_DROPPED)
        overflow_warn_of_shortage();
}

void failure_record(const char *cause)
{
    struct process *process = process_start();
    if (process)
        cct_writer_property(&process->writer, "source_failure", cause);
    process_lose(CCT_LOSS_SOURCE_FAILURES, 1);
}

void failure_report(const char *consequence, const struct cct_error *error)
{
    warn_line("%s: %s", consequence, error->text);
    failure_record(error->text);
}

void failure_report_gap_since(uint64_t since_ns, const char *format, ...)
{
    int saved_errno = errno;
    char cause[CCT_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct process *process = process_start();
    uint64_t start_ns = process ? process->writer.store.header->start_monotonic_ns : since_ns;
    uint64_t ms = since_ns > start_ns ? (since_ns - start_ns) / CCT_NS_PER_MS : 0;
    warn_line("from %" PRIu64 ".%03" PRIu64 " s on, %s", ms / 1000, ms % 1000, cause);
    char gap[sizeof "18446744073709551615 " + CCT_ERROR_SIZE];
    snprintf(gap, sizeof gap, "%" PRIu64 " %s", ms, cause);
    if (process)
        cct_writer_property(&process->writer, "source_gap", gap);
    process_lose(CCT_LOSS_SOURCE_FAILURES, 1);
    errno = saved_errno;
}

bool process_finish(void)
{
    struct process *process = the_process;
    /* A pending cancellation would otherwise end the thread in the middle of exit. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (process_current())
        cct_writer_finish(&process->writer);
    copier_finish();
    pthread_setcancelstate(cancel_state, &cancel_state);
    return process && process->state != PROCESS_UNSTARTED;
}

void process_close(void)
{
    cct_writer_finish(&the_process->writer);
    staging_end();
    seal_profile();
}

void process_reopen(void)
{
    seal_break();
    the_process->writer.store.header->finished = 0;
    staging_resume();
}
