/*
 * Notices the use of GPU interfaces that gpucct has no source for.
 *
 * MPI libraries and frameworks load these interfaces, and ask them for devices, without using them.
 * So the hooks are only on functions that give a device memory or work.
 */
#include "lib/common/text/warn.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/sources.h"

#include <stdatomic.h>

enum {
    MAX_FUNCTIONS = 8
};

static const struct interface {
    const char *name;
    const char *library;
    const char *prefix;
    const char *functions[MAX_FUNCTIONS + 1];
} interfaces[] = {
    {"HIP",
     "libamdhip64",
     "hip",
     {"hipMalloc", "hipMallocAsync", "hipMallocManaged", "hipMemCreate", "hipMemcpy",
      "hipLaunchKernel", "hipModuleGetFunction", "hipDeviceSynchronize"}},
    {"HSA", "libhsa-runtime64", "hsa_", {"hsa_queue_create"}},
    {"Level Zero",
     "libze_loader",
     "ze",
     {"zeCommandQueueCreate", "zeCommandListCreateImmediate", "zeMemAllocDevice",
      "zeMemAllocShared", "zeCommandListAppendLaunchKernel"}},
#if !HAVE_OPENCL
    {"OpenCL", "libOpenCL", "cl", {"clCreateCommandQueue", "clCreateCommandQueueWithProperties"}},
#endif
};

enum {
    INTERFACES = sizeof interfaces / sizeof *interfaces
};

static _Atomic bool was_loaded[INTERFACES];
static _Atomic bool was_used[INTERFACES];

/* INTERFACES if it is none of them. */
static size_t interface_of(const struct dl_phdr_info *library)
{
    size_t i = 0;
    while (i < INTERFACES && !library_is_named(library, interfaces[i].library))
        i++;
    return i;
}

/* HIP runs on HSA, and so does AMD's OpenCL. */
static bool is_gpu_runtime(const struct dl_phdr_info *caller)
{
    return interface_of(caller) < INTERFACES || elf_export(caller, "clGetExtensionFunctionAddress");
}

static bool report_use(const struct hooked_call *call)
{
    size_t i = interface_of(&call->library);
    if (i == INTERFACES || was_used[i])
        return true;
    if (is_gpu_runtime(&call->caller))
        return false;
    if (!atomic_exchange(&was_used[i], true))
        missed_report("the program used %s (%s in %s), which this gpucct does not record",
                      interfaces[i].name, call->function, library_path(&call->library));
    return true;
}

static void notice(const struct dl_phdr_info *library)
{
    size_t i = interface_of(library);
    if (i == INTERFACES)
        return;
    was_loaded[i] = true;
    entry_hook_exports(library, interfaces[i].prefix, interfaces[i].functions, report_use);
}

/* No use of them was seen, but a program may have other ways in. */
static const char *name_loaded(void)
{
    for (size_t i = 0; i < INTERFACES; i++) {
        if (was_loaded[i])
            warn_line("the program had loaded %s; this gpucct does not record %s",
                      interfaces[i].library, interfaces[i].name);
    }
    return NULL;
}

const struct source unsupported_source = {.notice_library = notice, .explain_silence = name_loaded};
