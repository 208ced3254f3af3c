/* The entry point that the CUDA driver calls when it starts, which also proves that there is one.
 */
#include "lib/runtime/export.h"
#include "lib/runtime/loader.h"
#include "lib/runtime/process.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/warn.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/callbacks.h"

#include <errno.h>

int InitializeInjection(void);

/* The profile keeps the cause too, for whoever reads it after the job's log is gone. */
static void report_failure(const char *consequence, const struct cct_error *error)
{
    warn_line("%s: %s", consequence, error->text);
    struct process *process = process_start();
    if (process)
        cct_writer_property(&process->writer, "source_failure", error->text);
    process_lose(CCT_LOSS_SOURCE_FAILURES, 1);
}

static void subscribe(void)
{
    struct cct_error error;
    CUpti_SubscriberHandle subscriber;
    if (!cupti_load(&error) ||
        !cupti_succeeded(cupti.Subscribe(&subscriber, callbacks_receive, NULL), "cuptiSubscribe",
                         &error)) {
        report_failure("CUDA calls will not be recorded", &error);
        return;
    }
    loader_adopt_driver("libcuda.so.1");
    loader_adopt_driver(cupti.path);
    if (!callbacks_enable(subscriber, &error))
        report_failure("some CUDA calls will not be recorded", &error);
    if (!activity_enable(&error))
        report_failure("CUDA operations will have no device times", &error);
}

/* Returns 1 whatever happens: anything else would fail the program's own start of CUDA. */
EXPORTED int InitializeInjection(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    if (settings()->cuda)
        pthread_once(&once, subscribe);
    errno = saved_errno;
    return 1;
}
