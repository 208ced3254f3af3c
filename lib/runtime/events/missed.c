/* Reports a missed library as a source's failure, which opens a profile if there is none. */
#include "lib/runtime/events/missed.h"

#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/library.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_SUSPECTS = 8
};

static struct suspect {
    const void *_Atomic library;
    /* The process that is to report it. Stored after the cause; 0 once the library has attached. */
    _Atomic pid_t pid;
    struct cct_error cause;
} suspects[MAX_SUSPECTS];

void missed_report(const char *format, ...)
{
    struct cct_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    library_start_runtime();
    failure_report("not all is recorded", &cause);
}

/* NULL if the library has an entry already, or none is left. */
static struct suspect *new_suspect(const struct dl_phdr_info *library)
{
    for (struct suspect *suspect = suspects; suspect < suspects + MAX_SUSPECTS; suspect++) {
        const void *held = NULL;
        if (atomic_compare_exchange_strong(&suspect->library, &held, library->dlpi_phdr))
            return suspect;
        if (held == library->dlpi_phdr)
            break;
    }
    return NULL;
}

void missed_unless_attached(const struct dl_phdr_info *library, const char *format, ...)
{
    struct suspect *suspect = new_suspect(library);
    if (!suspect)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(suspect->cause.text, sizeof suspect->cause.text, format, arguments);
    va_end(arguments);
    suspect->pid = getpid();
}

void missed_note_attached(const struct dl_phdr_info *library)
{
    new_suspect(library);
    for (struct suspect *suspect = suspects; suspect < suspects + MAX_SUSPECTS; suspect++) {
        if (suspect->library == library->dlpi_phdr)
            suspect->pid = 0;
    }
}

void missed_report_suspects(void)
{
    for (struct suspect *suspect = suspects; suspect < suspects + MAX_SUSPECTS; suspect++) {
        if (suspect->pid && suspect->pid == getpid())
            missed_report("%s", suspect->cause.text);
    }
}
