/*
 * Joins each Kokkos of the process as it starts, which shows when it asks for its tool's variables.
 *
 * Setting those would not do. Kokkos has room for one tool, releases differ in the variable, and it
 * warns of the old one, and ends the program if two of its settings differ.
 */
#include "cct/base/keep.h"
#include "cct/base/words.h"
#include "lib/common/job/environment.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/inherit/spawning.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/kokkos/callbacks.h"
#include "lib/source/kokkos/functions.h"

#include <dlfcn.h>
#include <string.h>

/* Each release from 3.7 on asks for the old one, and then at once for the new one. */
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define NO_LABELS "Kokkos's labels and regions will not be recorded: "

/* The callee must see our caller's return address, also in a build that is not optimised. */
#ifdef __clang__
#define WITH_TAIL_CALLS __attribute__((disable_sanitizer_instrumentation))
#define TAIL_CALL __attribute__((musttail))
#else
#define WITH_TAIL_CALLS                                                                            \
    __attribute__((optimize("O2"), no_sanitize("address", "thread", "undefined")))
#define TAIL_CALL
#endif

/* The Kokkos that last asked. A program starts one at a time. */
static struct {
    const void *module;
    /* Only the first shares our callbacks with a tool, since they have room for one. */
    bool is_first;
    /* It has no symbols by which to set the callbacks, and must be told to load us. */
    bool needs_variable;
} latest;

static bool is_runtime(void *library)
{
    return library == dlopen(runtime_path(), RTLD_LAZY | RTLD_NOLOAD);
}

static void warn_of_second_tool(void)
{
    WARN_ONCE(NO_LABELS "the process has a second copy of Kokkos, and another tool");
}

/* Kokkos takes all of its callbacks from the library that it loads, also those that are missing. */
static void *find_callback(void *library, const char *name)
{
    void *theirs = dlsym(library, name);
    if (!theirs)
        dlerror();
    enum kokkos_event event = callbacks_event_named(name);
    if (!event)
        return theirs;
    if (latest.is_first || is_runtime(library))
        return (void *)callbacks_wrap(event, (kokkos_callback *)theirs);
    warn_of_second_tool();
    return theirs;
}

/* With a static Kokkos, the program's own calls come here too. */
WITH_TAIL_CALLS static void *hook_dlsym(void *library, const char *name)
{
    if (library != RTLD_DEFAULT && library != RTLD_NEXT && cct_starts_with(name, "kokkosp_"))
        return find_callback(library, name);
    TAIL_CALL return dlsym(library, name);
}

static bool has_callbacks(const struct kokkos_event_set *set)
{
    static const struct kokkos_event_set none;
    return memcmp(set, &none, sizeof none) != 0;
}

/* This keeps the callbacks that the program has set itself, which loading a library would erase. */
static bool set_callbacks(const struct dl_phdr_info *module)
{
    struct sought_function functions[] = {
        {.symbol = "_ZN6Kokkos5Tools12Experimental13get_callbacksEv"},
        {.symbol = "_ZN6Kokkos5Tools12Experimental13set_callbacksE25Kokkos_Profiling_EventSet"},
        /* It came with 3.4, as did the present order of the events. */
        {.symbol = "_ZN6Kokkos5Tools9parseArgsEiPPc"},
    };
    if (!functions_find(module, functions, sizeof functions / sizeof *functions))
        return false;
    struct kokkos_event_set set = ((struct kokkos_event_set(*)(void))functions[0].address)();
    if (!latest.is_first && has_callbacks(&set)) {
        warn_of_second_tool();
        return true;
    }
    for (enum kokkos_event event = 0; event < KOKKOS_KNOWN_EVENTS; event++)
        set.callbacks[event] = callbacks_wrap(event, set.callbacks[event]);
    ((void (*)(struct kokkos_event_set))functions[1].address)(set);
    return true;
}

/* From 3.4 on. A compiler may cut a text that becomes a std::string into pieces of 16 bytes. */
static bool can_load_tools(const struct dl_phdr_info *module)
{
    return ELF_HOLDS(module, "kokkosp_provide_");
}

/* Earlier releases refuse a variable beside a tool that the program names, and some builds print.
 */
static bool takes_variable_quietly(const struct dl_phdr_info *module)
{
    return can_load_tools(module) && ELF_HOLDS(module, NEW_VARIABLE) &&
           !ELF_HOLDS(module, "KokkosP: Library Loaded");
}

static bool names_tool(void)
{
    return environment_value(OLD_VARIABLE) || environment_value(NEW_VARIABLE);
}

static void attach(const struct dl_phdr_info *module)
{
    latest.is_first = !latest.module;
    latest.module = module->dlpi_phdr;
    latest.needs_variable = false;
    if (!latest.is_first && callbacks_have_tool()) {
        warn_of_second_tool();
        return;
    }
    if (can_load_tools(module))
        binding_change_import(module, "dlsym", (uintptr_t)hook_dlsym);
    if (set_callbacks(module) || (can_load_tools(module) && names_tool()))
        return;
    latest.needs_variable = takes_variable_quietly(module);
    if (!latest.needs_variable)
        WARN_ONCE(NO_LABELS "that of %s is older than 3.4, or has been stripped of its symbols",
                  library_path(module));
}

/* Tools that load other tools read the same variables, and so may a program. */
static bool has_kokkos(const struct dl_phdr_info *module)
{
    return !elf_export(module, "kokkosp_init_library") && ELF_HOLDS(module, "Raised by Kokkos::");
}

static char *answer(const char *name, char *value, uintptr_t caller)
{
    static _Thread_local bool asked_for_old __attribute__((tls_model("initial-exec")));
    bool follows_old = asked_for_old;
    asked_for_old = strcmp(name, OLD_VARIABLE) == 0;
    if (!asked_for_old && strcmp(name, NEW_VARIABLE) != 0)
        return value;
    KEEP_ERRNO;
    struct dl_phdr_info module;
    if (!loader_find(caller, &module))
        return value;
    if (module.dlpi_phdr != latest.module && has_kokkos(&module))
        attach(&module);
    if (module.dlpi_phdr != latest.module || !latest.needs_variable || names_tool())
        return value;
    /* An old variable that is set but empty must still agree with the new one. */
    bool is_ours = asked_for_old ? value != NULL : follows_old || !ELF_HOLDS(&module, OLD_VARIABLE);
    return is_ours ? (char *)runtime_path() : value;
}

static void load(void)
{
    if (settings()->kokkos)
        spawning_watch_variables("KOKKOS_", answer);
}

const struct source kokkos_source = {.load = load};
