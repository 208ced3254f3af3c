/* Finds symbols in a cubin's symbol table, or in the declarations of PTX. */
#include "test/standin/driver_image.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The type that a relocatable cubin gives its variables. */
    STT_CUDA_OBJECT = 13
};

/* A kernel has the size 0. */
static struct symbol *add(struct symbol **symbols, const char *name, size_t length, size_t size)
{
    struct symbol *symbol = allocate_or_abort(sizeof *symbol);
    symbol->name = memcpy(allocate_or_abort(length + 1), name, length);
    symbol->is_kernel = size == 0;
    symbol->memory = size ? allocate_or_abort(size) : NULL;
    symbol->size = size;
    symbol->next = *symbols;
    *symbols = symbol;
    return symbol;
}

/* An image that is embedded in a program may lie at any address, so its parts are copied out. */
static Elf64_Shdr section_of(const char *image, size_t index)
{
    Elf64_Ehdr header;
    Elf64_Shdr section = {0};
    memcpy(&header, image, sizeof header);
    if (index < header.e_shnum)
        memcpy(&section, image + header.e_shoff + index * sizeof section, sizeof section);
    return section;
}

static void read_symbol_table(const char *image, Elf64_Shdr table, struct symbol **symbols)
{
    const char *names = image + section_of(image, table.sh_link).sh_offset;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym entry;
        memcpy(&entry, image + table.sh_offset + at, sizeof entry);
        const char *name = names + entry.st_name;
        unsigned type = ELF64_ST_TYPE(entry.st_info);
        if (type == STT_FUNC) {
            add(symbols, name, strlen(name), 0);
        } else if ((type == STT_OBJECT || type == STT_CUDA_OBJECT) && entry.st_size) {
            struct symbol *variable = add(symbols, name, strlen(name), entry.st_size);
            Elf64_Shdr data = section_of(image, entry.st_shndx);
            if (data.sh_type == SHT_PROGBITS)
                memcpy(variable->memory, image + data.sh_offset + entry.st_value, entry.st_size);
        }
    }
}

static void read_cubin(const char *image, struct symbol **symbols)
{
    for (size_t i = 1; section_of(image, i).sh_type != SHT_NULL; i++) {
        if (section_of(image, i).sh_type == SHT_SYMTAB)
            read_symbol_table(image, section_of(image, i), symbols);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* As in ".visible .global .align 4 .u32 table[8];" or ".visible .entry axpy(". */
static void read_declaration(const char *at, struct symbol **symbols)
{
    static const char spaces[] = " \t";
    bool is_kernel = false;
    bool is_variable = false;
    size_t element_bits = 0;
    for (at += strspn(at, spaces); *at == '.' || isdigit((unsigned char)*at);) {
        if (starts_with(at, ".extern"))
            return;
        is_kernel |= starts_with(at, ".entry");
        is_variable |= starts_with(at, ".global") || starts_with(at, ".const");
        if (at[0] == '.' && at[1] && isdigit((unsigned char)at[2]))
            element_bits = strtoul(at + 2, NULL, 10);
        at += strcspn(at, " \t\n");
        at += strspn(at, spaces);
    }
    size_t length = strcspn(at, " \t\n([=;");
    size_t elements = at[length] == '[' ? strtoul(at + length + 1, NULL, 10) : 1;
    size_t size = is_variable ? elements * element_bits / 8 : 0;
    if (is_kernel || size)
        add(symbols, at, length, size);
}

bool image_read(const void *image, struct symbol **symbols)
{
    if (starts_with(image, ELFMAG)) {
        read_cubin(image, symbols);
        return true;
    }
    if (!strstr(image, ".version"))
        return false;
    for (const char *line = image; *line; line += *line == '\n') {
        read_declaration(line, symbols);
        line += strcspn(line, "\n");
    }
    return true;
}
