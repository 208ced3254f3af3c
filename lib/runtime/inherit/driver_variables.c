/*
 * Answers a driver's own calls of getenv. The program may have cleared the environment, or have
 * started the driver from a constructor, before a linked runtime could set it.
 */
#include "lib/runtime/inherit/driver_variables.h"

#include "cct/base/keep.h"
#include "lib/common/job/environment.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/process/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *injection_with_runtime(char *given)
{
    bool is_ours = (!given || !given[0]) && settings()->cuda != CUDA_OFF;
    return is_ours ? (char *)runtime_path() : given;
}

/* Always a copy: ocl-icd cuts the list at its colons, which would hide us from a second loader. */
static char *layers_with_runtime(char *given, uintptr_t caller)
{
    struct dl_phdr_info loader;
    if (loader_find(caller, &loader))
        missed_unless_attached(&loader, "the OpenCL loader %s refused gpucct's layer",
                               library_path(&loader));
    const char *others = given ? given : "";
    const char *added = strstr(others, RUNTIME_LIBRARY) ? "" : runtime_path();
    char *list;
    return asprintf(&list, "%s%s%s", others, others[0] && added[0] ? ":" : "", added) < 0 ? given
                                                                                          : list;
}

static char *answer(const char *name, char *(*get)(const char *), void *caller)
{
    bool wants_layers = strcmp(name, ENV_LAYERS) == 0;
    if (!wants_layers && strcmp(name, ENV_INJECTION) != 0)
        return get(name);
    KEEP_ERRNO;
    library_start_runtime();
    loader_try_lock();
    char *value = wants_layers ? layers_with_runtime(get(name), (uintptr_t)caller)
                               : injection_with_runtime(get(name));
    return value;
}

static char *answer_getenv(const char *name)
{
    return answer(name, getenv, __builtin_return_address(0));
}

static char *answer_secure_getenv(const char *name)
{
    return answer(name, secure_getenv, __builtin_return_address(0));
}

void driver_variables_answer(const struct dl_phdr_info *driver)
{
    binding_change_import(driver, "getenv", (uintptr_t)answer_getenv);
    binding_change_import(driver, "secure_getenv", (uintptr_t)answer_secure_getenv);
    binding_change_import(driver, "__secure_getenv", (uintptr_t)answer_secure_getenv);
}
