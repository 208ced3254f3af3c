/* Stores each cause as a property. */
#include "lib/runtime/events/failure.h"

#include "cct/base/keep.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/thread/start.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void failure_record(const char *cause)
{
    struct cct_writer *writer = process_start();
    if (writer)
        cct_writer_property(writer, "source_failure", cause);
    process_lose(CCT_LOSS_SOURCE_FAILURES, 1);
}

void failure_report(const char *consequence, const struct cct_error *error)
{
    warn_line("%s: %s", consequence, error->text);
    failure_record(error->text);
}

void failure_report_gap_since(uint64_t since_ns, const char *format, ...)
{
    KEEP_ERRNO;
    char cause[CCT_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct cct_writer *writer = process_start();
    uint64_t start_ns = writer ? writer->store.header->start_monotonic_ns : since_ns;
    uint64_t ms = since_ns > start_ns ? (since_ns - start_ns) / CCT_NS_PER_MS : 0;
    warn_line("from %" PRIu64 ".%03" PRIu64 " s on, %s", ms / 1000, ms % 1000, cause);
    char gap[sizeof "18446744073709551615 " + CCT_ERROR_SIZE];
    snprintf(gap, sizeof gap, "%" PRIu64 " %s", ms, cause);
    if (writer)
        cct_writer_property(writer, "source_gap", gap);
    process_lose(CCT_LOSS_SOURCE_FAILURES, 1);
}
