/*
 * PAPI calls libsde through pointers, which it fills with dlsym as it starts, or which the linker
 * has filled. So we change libsde's symbols and those pointers, whatever the order of linking.
 */
#include "sde/hooks.h"

#include "lib/runtime/elf_module.h"
#include "sde/event_name.h"
#include "sde/static_papi.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

#define LOOK_UP "sde_ti_name_to_code"
#define COUNT_EVENTS "sde_ti_get_num_reg_events"
#define LIBPAPI "libpapi."

static const struct hooks *_Atomic installed;
static struct {
    int (*look_up)(const char *name, uint32_t *code);
    int (*count_events)(void);
    void *_Atomic get_counter_handle;
} real;

/* `name` is LIBRARY::EVENT. */
static bool tell(bool (*hook)(const char *name, bool is_in_our_library), const char *name)
{
    const char *separator = name ? strstr(name, "::") : NULL;
    return !separator || hook(separator + strlen("::"),
                              strncmp(name, SDE_LIBRARY "::", strlen(SDE_LIBRARY "::")) == 0);
}

/* Binding the placeholder before this returns leaves no moment at which a reader has it. */
static int look_up(const char *name, uint32_t *code)
{
    int result = real.look_up(name, code);
    int saved_errno = errno;
    if (result == SDE_OK && !tell(installed->looked_up, name))
        result = SDE_ENOEVNT;
    errno = saved_errno;
    return result;
}

static int count_events(void)
{
    int saved_errno = errno;
    if (installed->listing)
        installed->listing();
    errno = saved_errno;
    return real.count_events();
}

static void replace_export(const struct dl_phdr_info *module, const char *name, uintptr_t from,
                           uintptr_t to)
{
    const ElfW(Sym) *symbol = elf_segment_at(module, from) ? elf_export(module, name) : NULL;
    if (symbol)
        elf_store(module, &symbol->st_value, to - module->dlpi_addr);
}

/* The pointers are not exported, and are known by their values. */
static void replace_pointers(const struct dl_phdr_info *module, const ElfW(Phdr) * segment,
                             size_t size)
{
    uintptr_t start = module->dlpi_addr + segment->p_vaddr;
    const uintptr_t *end = (const uintptr_t *)((start + size) & -sizeof *end);
    for (const uintptr_t *word = (const uintptr_t *)(start & -sizeof *end); word < end; word++) {
        if (*word == (uintptr_t)real.look_up)
            elf_store(module, word, (uintptr_t)look_up);
        else if (*word == (uintptr_t)real.count_events)
            elf_store(module, word, (uintptr_t)count_events);
    }
}

static int hook_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    replace_export(module, LOOK_UP, (uintptr_t)real.look_up, (uintptr_t)look_up);
    replace_export(module, COUNT_EVENTS, (uintptr_t)real.count_events, (uintptr_t)count_events);
    bool is_libpapi = strncmp(basename(module->dlpi_name), LIBPAPI, strlen(LIBPAPI)) == 0;
    bool has_libsde = elf_segment_at(module, (uintptr_t)real.look_up) != NULL;
    for (int i = 0; (is_libpapi || has_libsde) && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        /* What the linker fills is in the file, and a program's other data can be gigabytes. */
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            replace_pointers(module, segment, is_libpapi ? segment->p_memsz : segment->p_filesz);
    }
    return 0;
}

static void *find_exported(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

void hooks_install(const struct hooks *hooks)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *(*find)(const char *name) =
        static_papi_in_program() == STATIC_PAPI_WITH_LIBSDE ? static_papi_function : find_exported;
    void *functions[] = {find(LOOK_UP), find(COUNT_EVENTS), find("papi_sde_get_counter_handle")};
    char *(*name_of)(int id) = (__typeof__(name_of))find("sde_ti_get_event_name");
    dlerror();
    pthread_mutex_lock(&lock);
    installed = hooks;
    if (!real.get_counter_handle && functions[0] && functions[1]) {
        real.look_up = (__typeof__(real.look_up))functions[0];
        real.count_events = (__typeof__(real.count_events))functions[1];
        real.get_counter_handle = functions[2];
        dl_iterate_phdr(hook_module, NULL);
    }
    pthread_mutex_unlock(&lock);
    for (int id = 0; hooks->found && name_of && real.count_events && id < real.count_events(); id++)
        tell(hooks->found, name_of(id));
}

bool hooks_cover(const papi_sde_fptr_struct_t *table)
{
    return (void *)table->get_counter_handle == real.get_counter_handle;
}
