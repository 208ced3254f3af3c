/*
 * Turns on aarch64's branch target identification in the runtime, which this library links. The
 * loader does so only if every object has asked for it, and Debian 12's start files do not.
 */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef PROT_BTI
#define PROT_BTI 0x10
#endif

static int protect(struct dl_phdr_info *module, size_t size, void *protection)
{
    (void)size;
    for (int i = 0; strstr(module->dlpi_name, "libgpucct.so") && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        size_t head = start % (size_t)sysconf(_SC_PAGESIZE);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return !mprotect((void *)(start - head), head + segment->p_memsz, *(int *)protection);
    }
    return 0;
}

__attribute__((constructor)) static void guard(void)
{
    if (!dl_iterate_phdr(protect, &(int){PROT_READ | PROT_EXEC | PROT_BTI}))
        abort();
}

/* The start files' functions, which have no landing pads, run next. */
__attribute__((destructor)) static void release(void)
{
    dl_iterate_phdr(protect, &(int){PROT_READ | PROT_EXEC});
}
