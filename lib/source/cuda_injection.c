/* The entry point that the CUDA driver calls when it starts, which also proves that there is one.
 */
#include "cct/base/keep.h"
#include "lib/common/elf/export.h"
#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/process/settings.h"
#include "lib/source/cuda/devices.h"
#include "lib/source/cupti/session.h"
#include "lib/source/missed/cuda_driver.h"
#include "lib/source/sanitizer/subscriber.h"

#include <pthread.h>

int InitializeInjection(void);

static void start_source(void)
{
    /* The threads that the vendor's library starts for us inherit this. */
    sigset_t before = thread_block_signals();
    cuda_driver_has_called();
    libunwind_load();
    cuda_devices_start();
    if (settings()->cuda == CUDA_BY_CUPTI)
        session_start();
#if HAVE_SANITIZER
    if (settings()->cuda == CUDA_BY_SANITIZER)
        sanitizer_driver_starts();
#endif
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Returns 1 whatever happens: anything else would fail the program's own start of CUDA. */
EXPORTED int InitializeInjection(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO;
    pthread_once(&once, start_source);
    return 1;
}
