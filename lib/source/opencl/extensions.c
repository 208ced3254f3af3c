/* Extension functions pass through no layer, so we give the program our own in their place. */
#include "lib/source/opencl/extensions.h"

#include "lib/runtime/events/missed.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/runtime/os/library.h"
#include "lib/source/opencl/hooks.h"

#include <stdatomic.h>
#include <string.h>

static const char replay[] = "clEnqueueCommandBufferKHR";

static bool report_call(const struct hooked_call *call)
{
    missed_report("the program called %s in %s, an OpenCL extension that gpucct %s", call->function,
                  library_path(&call->library),
                  call->function == replay ? "does not record" : "records for one vendor only");
    return true;
}

static struct extension *find_in(struct extension *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static uintptr_t replacement(uintptr_t function, const char *name)
{
    if (strcmp(name, replay) == 0)
        return entry_hook_around(function, replay, report_call);
    struct extension *extension = find_in(usm_extensions, name);
    extension = extension ? extension : find_in(buffer_extensions, name);
    extension = extension ? extension : find_in(program_extensions, name);
    if (!extension)
        return function;
    uintptr_t first = 0;
    if (atomic_compare_exchange_strong(&extension->original, &first, function) || first == function)
        return (uintptr_t)extension->hook;
    return entry_hook_around(function, extension->name, report_call);
}

static void *find_function(cl_platform_id platform, const char *name)
{
    void *function = opencl.clGetExtensionFunctionAddressForPlatform(platform, name);
    return function ? (void *)replacement((uintptr_t)function, name) : NULL;
}

void opencl_hook_extensions(cl_icd_dispatch *layer)
{
    layer->clGetExtensionFunctionAddressForPlatform = find_function;
}
