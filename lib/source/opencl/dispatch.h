/* Our place between the program and the OpenCL loaders, of which a process may have several. */
#ifndef SOURCE_OPENCL_DISPATCH_H
#define SOURCE_OPENCL_DISPATCH_H

#include "lib/common/elf/elf_module.h"
#include "lib/source/opencl/hooks.h"

/* How a loader's name begins, also once a Python wheel has renamed it. */
#define OPENCL_LOADER_NAME "libOpenCL"

enum {
    DISPATCH_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(uintptr_t)
};

union dispatch_table {
    cl_icd_dispatch named;
    uintptr_t entries[DISPATCH_ENTRIES];
};

/*
 * Makes ready to record the calls of one more loader, whose next functions are `next`, and keeps it
 * loaded. Returns our hooks: the other entries are null.
 */
const union dispatch_table *opencl_attach(const struct dl_phdr_info *loader,
                                          const union dispatch_table *next);

bool opencl_is_attached(void);

#endif
