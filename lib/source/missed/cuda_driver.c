/* Asks the driver at exit. The CUDA runtime calls it by private tables, which no hook sees. */
#include "lib/source/missed/cuda_driver.h"

#include "lib/common/cuda/driver.h"
#include "lib/common/job/environment.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/inherit/driver_variables.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"

#include <dlfcn.h>
#include <string.h>

enum {
    DEINITIALIZED = 4
};

static _Atomic bool was_loaded;
static _Atomic bool has_called;

static void load(void)
{
    if (!HAVE_SANITIZER && settings()->cuda == CUDA_BY_SANITIZER)
        warn_line(
            "CUDA calls will not be recorded: this gpucct was built without the Sanitizer API");
}

static void notice(const struct dl_phdr_info *library)
{
    if (!library_is_named(library, "libcuda.so"))
        return;
    was_loaded = true;
    if (HAVE_CUPTI)
        driver_variables_answer(library);
}

void cuda_driver_has_called(void)
{
    has_called = true;
}

static void report(const char *path)
{
    const char *tool = environment_value(ENV_INJECTION);
    if (!HAVE_CUPTI)
        missed_report("the program used CUDA (%s), and this gpucct was built without it", path);
    else if (tool && !strstr(tool, RUNTIME_LIBRARY))
        missed_report("the CUDA driver %s was given to another tool: " ENV_INJECTION " is %s", path,
                      tool);
    else
        missed_report("the CUDA driver %s never called gpucct: it had started before gpucct was "
                      "loaded, or does not honour " ENV_INJECTION,
                      path);
}

/* The Sanitizer API needs no call from the driver. One that was only loaded gives another error. */
static void report_if_started(void)
{
    if (!was_loaded || has_called || settings()->cuda != CUDA_BY_CUPTI)
        return;
    int (*count_devices)(int *) = (int (*)(int *))driver_function("cuDeviceGetCount");
    int result = count_devices ? count_devices(&(int){0}) : -1;
    Dl_info driver;
    if ((result == 0 || result == DEINITIALIZED) && !has_called &&
        dladdr((void *)count_devices, &driver))
        report(driver.dli_fname);
}

const struct source missed_cuda_source = {
    .load = load,
    .notice_library = notice,
    .unload = report_if_started,
};
