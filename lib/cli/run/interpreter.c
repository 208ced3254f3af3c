/* Reads the start of a file as the kernel does. */
#include "lib/cli/run/interpreter.h"

#include "lib/common/elf/program_path.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Both are the kernel's. */
    LONGEST_LINE = 256,
    MAX_INTERPRETERS = 5,
};

static bool read_header(int fd, ElfW(Ehdr) * header)
{
    return pread(fd, header, sizeof *header, 0) == sizeof *header &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

/* An emulator finds the loader of another machine's program in a place of its own. */
static bool is_for_this_machine(const ElfW(Ehdr) * header)
{
    ElfW(Ehdr) own;
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_same = read_header(fd, &own) && own.e_machine == header->e_machine &&
                   own.e_ident[EI_CLASS] == header->e_ident[EI_CLASS];
    close(fd);
    return is_same;
}

static bool find_loader(int fd, char path[PATH_MAX])
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!read_header(fd, &header) || !is_for_this_machine(&header))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        off_t at = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, at) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return pread(fd, path, PATH_MAX - 1, (off_t)segment.p_offset) > 0;
    }
    return false;
}

/* A carriage return is part of the name. */
static bool find_interpreter(int fd, char path[PATH_MAX])
{
    char line[LONGEST_LINE + 1] = "";
    if (read(fd, line, LONGEST_LINE) < 0 || strncmp(line, "#!", 2) != 0)
        return false;
    const char *name = line + 2 + strspn(line + 2, " \t");
    return snprintf(path, PATH_MAX, "%.*s", (int)strcspn(name, " \t\n"), name) > 0;
}

int check_interpreter(const char *program)
{
    char path[PATH_MAX] = "";
    for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        int fd = open(depth ? path : program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return 0;
        bool has_one = find_interpreter(fd, path) || find_loader(fd, path);
        close(fd);
        int error = has_one ? check_program(path) : 0;
        if (!has_one || error)
            return error;
    }
    return ELOOP;
}
