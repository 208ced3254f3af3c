/*
 * One table of next functions serves every loader, since each only follows the dispatch table of
 * the object that it is given.
 */
#include "lib/source/opencl/dispatch.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/os/loader.h"

#include <pthread.h>

static union dispatch_table hooks;
static _Atomic bool is_attached;

static void fill_hooks(void)
{
    opencl_hook_queues(&hooks.named);
    opencl_hook_programs(&hooks.named);
    opencl_hook_kernels(&hooks.named);
    opencl_hook_buffers(&hooks.named);
    opencl_hook_images(&hooks.named);
    opencl_hook_svm(&hooks.named);
    opencl_hook_objects(&hooks.named);
    opencl_hook_extensions(&hooks.named);
}

/* Other threads may be calling. Only a user's layer replaces an entry: it must miss no call. */
static void take_functions(const struct dl_phdr_info *loader, const union dispatch_table *next)
{
    union dispatch_table *table = (union dispatch_table *)&opencl;
    for (size_t i = 0; i < DISPATCH_ENTRIES; i++) {
        uintptr_t known = table->entries[i];
        uintptr_t offered = next->entries[i];
        if (offered && offered != known && (!known || !elf_segment_at(loader, offered)))
            __atomic_store_n(&table->entries[i], offered, __ATOMIC_RELEASE);
    }
}

const union dispatch_table *opencl_attach(const struct dl_phdr_info *loader,
                                          const union dispatch_table *next)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_hooks);
    take_functions(loader, next);
    is_attached = true;
    libunwind_load();
    /* A loader that was linked statically shares its module with frames of the program's. */
    if (library_is_named(loader, OPENCL_LOADER_NAME))
        loader_adopt_driver(loader->dlpi_name);
    else
        library_keep(loader);
    missed_note_attached(loader);
    return &hooks;
}

bool opencl_is_attached(void)
{
    return is_attached;
}
