/* Knows PAPI's parts by their strings, which outlast stripping, and calls them by their symbols. */
#include "sde/static_papi.h"

#include "lib/common/elf/elf_module.h"
#include "lib/common/plugin/papi_plugin.h"

#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* Each is in every release from 7.0 on. The component's is a whole name that it looks up. */
#define IN_LIBPAPI "PAPI Error: "
#define ALSO_IN_LIBPAPI "PAPI_VERBOSE"
#define IN_COMPONENT "sde_ti_read_counter\0"

struct symbols {
    int descriptor;
    Elf *file;
    uintptr_t bias;
};

static int take_first(struct dl_phdr_info *module, size_t size, void *first)
{
    (void)size;
    *(struct dl_phdr_info *)first = (struct dl_phdr_info){.dlpi_addr = module->dlpi_addr,
                                                          .dlpi_phdr = module->dlpi_phdr,
                                                          .dlpi_phnum = module->dlpi_phnum};
    return 1;
}

static struct dl_phdr_info main_program(void)
{
    struct dl_phdr_info program = {0};
    dl_iterate_phdr(take_first, &program);
    return program;
}

enum static_papi static_papi_in_program(void)
{
    struct dl_phdr_info program = main_program();
    if (dlsym(RTLD_DEFAULT, "PAPI_library_init") || !ELF_HOLDS(&program, IN_LIBPAPI) ||
        !ELF_HOLDS(&program, ALSO_IN_LIBPAPI))
        return STATIC_PAPI_HARMLESS;
    if (!ELF_HOLDS(&program, IN_COMPONENT))
        return STATIC_PAPI_WITHOUT_COMPONENT;
    return ELF_HOLDS(&program, TEXT_IN_LIBSDE) ? STATIC_PAPI_WITH_LIBSDE : STATIC_PAPI_HARMLESS;
}

static void *find_function(const char *name, void *data)
{
    const struct symbols *symbols = data;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(symbols->file, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(entries, i, &symbol); i++) {
            const char *found = elf_strptr(symbols->file, header.sh_link, symbol.st_name);
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && found &&
                strcmp(found, name) == 0)
                return (void *)(symbols->bias + symbol.st_value);
        }
    }
    return NULL;
}

/* Close it whether or not that has worked. */
static struct symbols open_symbols(void)
{
    struct symbols symbols = {open("/proc/self/exe", O_RDONLY | O_CLOEXEC), NULL,
                              main_program().dlpi_addr};
    elf_version(EV_CURRENT);
    if (symbols.descriptor >= 0)
        symbols.file = elf_begin(symbols.descriptor, ELF_C_READ_MMAP, NULL);
    return symbols;
}

static void close_symbols(const struct symbols *symbols)
{
    elf_end(symbols->file);
    if (symbols->descriptor >= 0)
        close(symbols->descriptor);
}

bool static_papi_load(papi_sde_fptr_struct_t *table)
{
    struct cct_error error;
    struct symbols symbols = open_symbols();
    bool filled = libsde_fill(table, find_function, &symbols, &error);
    close_symbols(&symbols);
    return filled;
}

void *static_papi_function(const char *name)
{
    struct symbols symbols = open_symbols();
    void *function = find_function(name, &symbols);
    close_symbols(&symbols);
    return function;
}
