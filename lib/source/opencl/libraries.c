/*
 * The OpenCL source. It tells apart the libraries that export OpenCL's names, attaches to each
 * loader, and watches the layers, vendors and wrappers that could get past it.
 */
#include "lib/common/job/environment.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/inherit/driver_variables.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/opencl/completion.h"
#include "lib/source/opencl/dispatch.h"
#include "lib/source/opencl/layerless.h"

#include <string.h>

/* What cl_khr_icd has every loader ask every vendor for. */
#define VENDOR_ENTRY "clIcdGetPlatformIDsKHR"

/* A loader cannot be asked what it supports without starting it, and then it is too late. */
static bool has_string(const struct dl_phdr_info *library, const char *text)
{
    return elf_holds(library, text, strlen(text) + 1);
}

/* A wrapper may have the same name. It passes its calls to a loader, where they are counted. */
static bool is_loader(const struct dl_phdr_info *library)
{
    return library_is_named(library, OPENCL_LOADER_NAME) && has_string(library, VENDOR_ENTRY);
}

static bool check_loader_of_vendor(const struct hooked_call *call)
{
    const struct dl_phdr_info *loader = &call->caller;
    if (!call->arguments[0] || strcmp(call->arguments[0], VENDOR_ENTRY) != 0)
        return false;
    /* ocl-icd takes no layer if it finds no platform, and then nothing is missed. */
    if (!is_loader(loader) || !has_string(loader, ENV_LAYERS))
        missed_unless_attached(loader,
                               "%s opened the OpenCL driver %s, and is no loader that gpucct can "
                               "attach to; use a shared libOpenCL.so.1, or one with layers",
                               library_path(loader), library_path(&call->library));
    return false;
}

/* A wrapper's loader has started by the time that a queue is made. */
static bool check_implementation(const struct hooked_call *call)
{
    if (!opencl_is_attached())
        missed_unless_attached(&call->library,
                               "%s implements OpenCL without an ICD loader, so gpucct cannot "
                               "attach to it",
                               library_path(&call->library));
    return true;
}

/* A layer's entry points may call one another, and the dynamic loader would give it ours. */
static void bind_layer_to_itself(const struct dl_phdr_info *layer)
{
    static const char *const names[] = {"clGetLayerInfo", "clInitLayer",
                                        "clInitLayerWithProperties", "clDeinitLayer"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        uintptr_t own = binding_original(layer, names[i]);
        if (own)
            binding_change_import(layer, names[i], own);
    }
}

static void notice(const struct dl_phdr_info *library)
{
    static const char *const vendor_functions[] = {"clGetExtensionFunctionAddress", NULL};
    static const char *const queue_functions[] = {"clCreateCommandQueue",
                                                  "clCreateCommandQueueWithProperties", NULL};
    if (elf_export(library, "clGetLayerInfo")) {
        bind_layer_to_itself(library);
    } else if (!is_loader(library)) {
        entry_hook_exports(library, "cl", vendor_functions, check_loader_of_vendor);
        entry_hook_exports(library, "cl", queue_functions, check_implementation);
    } else if (has_string(library, ENV_LAYERS)) {
        driver_variables_answer(library);
    } else {
        layerless_attach(library);
    }
}

const struct source opencl_source = {
    .notice_library = notice, .flush = completion_flush, .begin_exit = completion_flush_at_exit};
