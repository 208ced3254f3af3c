/* Opening a library that is loaded already holds it, and starts it if it has not started. */
#include "lib/runtime/os/library.h"

#include "lib/runtime/os/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool library_is_named(const struct dl_phdr_info *library, const char *prefix)
{
    const ElfW(Dyn) *section = elf_dynamic_section(library);
    const char *strings = elf_dynamic_table(section, library->dlpi_addr, DT_STRTAB);
    uintptr_t soname = elf_dynamic_value(section, DT_SONAME);
    const char *name = soname ? strings + soname : basename(library->dlpi_name);
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

const char *library_path(const struct dl_phdr_info *library)
{
    return library->dlpi_name[0] ? library->dlpi_name : program_invocation_name;
}

static void *open_again(const struct dl_phdr_info *library, int flags)
{
    if (!library->dlpi_name[0])
        return NULL;
    void *handle = dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD | flags);
    /* The program must not find our failure in its own next dlerror. */
    if (!handle)
        dlerror();
    return handle;
}

/* glibc crashes when it makes a library global in a namespace from dlmopen. */
static void make_global(const struct dl_phdr_info *library)
{
    void *handle = open_again(library, RTLD_LOCAL);
    Lmid_t space;
    if (handle && dlinfo(handle, RTLD_DI_LMID, &space) == 0 && space == LM_ID_BASE)
        open_again(library, RTLD_GLOBAL);
}

void library_keep(const struct dl_phdr_info *library)
{
    open_again(library, RTLD_LOCAL);
}

void library_start_runtime(void)
{
    static _Atomic bool has_started;
    struct dl_phdr_info self;
    if (!has_started && loader_find((uintptr_t)&has_started, &self))
        make_global(&self);
    has_started = true;
}
