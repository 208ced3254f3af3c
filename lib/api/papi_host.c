/* The ways for a program or a PAPI tool to hand the runtime a table. */
#include <gpucct/gpucct.h>

#include "lib/api/arguments.h"
#include "lib/common/elf/export.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/rows/papi.h"

#include <dlfcn.h>

#define ALL_EXTRAS (GPUCCT_PAPI_COUNTERS | GPUCCT_PAPI_DURATIONS | GPUCCT_PAPI_ALLOCATIONS)
#define HOOK_NAME "papi_sde_hook_list_events"

typedef void *hook_function(struct papi_sde_fptr_struct_s *table);
hook_function papi_sde_hook_list_events;

EXPORTED int gpucct_papi_attach(const gpucct_papi_options_t *options)
{
    KEEP_ERRNO;
    gpucct_papi_options_t given;
    struct cct_error error;
    int result =
        struct_take(&given, sizeof given, options, SIZE_THROUGH(gpucct_papi_options_t, extras));
    if (result != 0 || (given.extras & ~(uint64_t)ALL_EXTRAS))
        return result != 0 ? result : -EINVAL;
    if (papi_is_busy())
        return -EDEADLK;
    if (papi_attach(given.table, true, (unsigned)given.extras | settings()->papi.extras, NULL,
                    &error))
        return 0;
    WARN_ONCE("cannot attach to PAPI: %s", error.text);
    return -ENOTSUP;
}

EXPORTED int gpucct_papi_reset(void)
{
    if (papi_is_busy())
        return -EDEADLK;
    return papi_reset() ? 0 : -ENOTSUP;
}

/* Every library with such events has a hook of this name, and may call it to register them. */
static hook_function *hook_that_was_meant(const void *caller)
{
    Dl_info module;
    void *hook = dlsym(RTLD_NEXT, HOOK_NAME);
    void *library =
        !hook && dladdr(caller, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        hook = dlsym(library, HOOK_NAME);
        dlclose(library);
    }
    dlerror();
    return hook == (void *)papi_sde_hook_list_events ? NULL : (hook_function *)hook;
}

EXPORTED void *papi_sde_hook_list_events(struct papi_sde_fptr_struct_s *table)
{
    KEEP_ERRNO;
    hook_function *other = hook_that_was_meant(__builtin_return_address(0));
    struct cct_error error;
    void *library = NULL;
    if (table && settings()->papi.mode != PAPI_OFF)
        papi_attach(table, false, settings()->papi.extras, &library, &error);
    return other ? other(table) : library;
}
