/*
 * PAPI calls libsde through pointers, which it fills with dlsym as it starts, or which the linker
 * has filled. So we change libsde's symbols and those pointers, whatever the order of linking.
 */
#include "sde/hooks.h"

#include "cct/base/words.h"
#include "lib/common/elf/elf_module.h"
#include "lib/common/plugin/event_name.h"
#include "sde/static_papi.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#define LIBPAPI "libpapi."
#define OUR_PREFIX SDE_LIBRARY "::"

enum function {
    LOOK_UP,
    COUNT_EVENTS,
    READ,
    HOOKED_FUNCTIONS,
    NAME_OF = HOOKED_FUNCTIONS,
    GET_HANDLE,
    FUNCTIONS,
};

static const char *const function_names[FUNCTIONS] = {[LOOK_UP] = "sde_ti_name_to_code",
                                                      [COUNT_EVENTS] = "sde_ti_get_num_reg_events",
                                                      [READ] = "sde_ti_read_counter",
                                                      [NAME_OF] = "sde_ti_get_event_name",
                                                      [GET_HANDLE] = "papi_sde_get_counter_handle"};

static const struct hooks *_Atomic installed;
/* libsde's own. They are set once, before anything is hooked. */
static void *_Atomic real[FUNCTIONS];

/* `name` is LIBRARY::EVENT. */
static bool tell(bool (*hook)(const char *name, bool is_in_our_library), const char *name)
{
    const char *separator = name ? strstr(name, "::") : NULL;
    return !separator || hook(separator + strlen("::"), cct_starts_with(name, OUR_PREFIX));
}

/* Binding the placeholder before this returns leaves no moment at which a reader has it. */
static int look_up(const char *name, uint32_t *code)
{
    char respelt[sizeof OUR_PREFIX - 1 + EVENT_NAME_SIZE] = OUR_PREFIX;
    if (installed->respells && name && cct_starts_with(name, OUR_PREFIX) &&
        event_name_respell(respelt + strlen(OUR_PREFIX), name + strlen(OUR_PREFIX)))
        name = respelt;
    int result = ((__typeof__(&look_up))real[LOOK_UP])(name, code);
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
    return ((__typeof__(&count_events))real[COUNT_EVENTS])();
}

static int read_event(uint32_t code, long long *value)
{
    if (installed->reading)
        installed->reading();
    return ((__typeof__(&read_event))real[READ])(code, value);
}

static void *const replacements[HOOKED_FUNCTIONS] = {[LOOK_UP] = (void *)look_up,
                                                     [COUNT_EVENTS] = (void *)count_events,
                                                     [READ] = (void *)read_event};

/* The pointers are not exported, and are known by their values. */
static void replace_pointers(const struct dl_phdr_info *module, uintptr_t start, size_t size)
{
    void *const *end = (void *const *)((start + size) & -sizeof *end);
    for (int i = 0; i < HOOKED_FUNCTIONS; i++) {
        const void *function = real[i];
        for (void *const *word = (void *const *)(start & -sizeof *end); word < end; word++) {
            if (*word == function)
                elf_store(module, word, (uintptr_t)replacements[i]);
        }
    }
}

static int hook_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    bool is_libpapi = strncmp(basename(module->dlpi_name), LIBPAPI, strlen(LIBPAPI)) == 0;
    bool has_libsde = elf_segment_at(module, (uintptr_t)real[LOOK_UP]) != NULL;
    for (int i = 0; has_libsde && i < HOOKED_FUNCTIONS; i++)
        elf_change_export(module, function_names[i], (uintptr_t)replacements[i]);
    for (int i = 0; (is_libpapi || has_libsde) && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        /* What the linker fills is in the file, and a program's other data can be gigabytes. */
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            replace_pointers(module, module->dlpi_addr + segment->p_vaddr,
                             is_libpapi ? segment->p_memsz : segment->p_filesz);
    }
    return 0;
}

static void hook_libsde(void)
{
    bool is_static = static_papi_in_program() == STATIC_PAPI_WITH_LIBSDE;
    void *found[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++) {
        found[i] = is_static ? static_papi_function(function_names[i])
                             : dlsym(RTLD_DEFAULT, function_names[i]);
        if (!found[i])
            return;
    }
    /* Of threads that attach at once, only the first has surely found the real ones. */
    if (!atomic_compare_exchange_strong(&real[LOOK_UP], &(void *){NULL}, found[LOOK_UP]))
        return;
    for (int i = LOOK_UP + 1; i < FUNCTIONS; i++)
        real[i] = found[i];
    dl_iterate_phdr(hook_module, NULL);
}

void hooks_install(const struct hooks *hooks)
{
    installed = hooks;
    if (!real[LOOK_UP])
        hook_libsde();
    /* The program must not find our failed lookup in its own next dlerror. */
    dlerror();
    char *(*name_of)(int id) = (__typeof__(name_of))real[NAME_OF];
    int count = hooks->found && name_of ? ((__typeof__(&count_events))real[COUNT_EVENTS])() : 0;
    for (int id = 0; id < count; id++)
        tell(hooks->found, name_of(id));
}

bool hooks_cover(const papi_sde_fptr_struct_t *table)
{
    return (void *)table->get_counter_handle == real[GET_HANDLE];
}
