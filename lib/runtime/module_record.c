/* Finds a module's path and build id, without stdio or malloc. */
#include "lib/runtime/module_record.h"

#include "cct/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_BUILD_ID = 64,
    MAPS_BUFFER_SIZE = 4 * PATH_MAX,
};

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(const struct dl_phdr_info *module, char hex[2 * MAX_BUILD_ID + 1])
{
    hex[0] = '\0';
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) < segment->p_memsz;) {
            const ElfW(Nhdr) *note =
                (const ElfW(Nhdr) *)(module->dlpi_addr + segment->p_vaddr + at);
            size_t id_offset = round_up(sizeof *note + note->n_namesz, alignment);
            at += round_up(id_offset + note->n_descsz, alignment);
            if (at > round_up(segment->p_memsz, alignment) || note->n_type != NT_GNU_BUILD_ID ||
                note->n_namesz != sizeof "GNU" || memcmp(note + 1, "GNU", sizeof "GNU") != 0)
                continue;
            const unsigned char *id = (const unsigned char *)note + id_offset;
            for (size_t byte = 0; byte < note->n_descsz && byte < MAX_BUILD_ID; byte++)
                snprintf(hex + 2 * byte, 3, "%02x", id[byte]);
            return;
        }
    }
}

/* The path in one line of the kernel's list of mappings, if that mapping holds `address`. */
static char *path_in_line(char *line, uintptr_t address)
{
    static const char deleted[] = " (deleted)";
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16);
    if (address < start || address >= strtoul(rest + 1, &rest, 16))
        return NULL;
    char *path = strchr(rest, '/');
    size_t length = path ? strlen(path) : 0;
    if (length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0)
        path[length - strlen(deleted)] = '\0';
    return path;
}

static const char *find_mapping(int fd, char *buffer, uintptr_t address)
{
    size_t kept = 0;
    for (ssize_t got; (got = read(fd, buffer + kept, MAPS_BUFFER_SIZE - kept)) > 0;) {
        char *line = buffer;
        char *limit = buffer + kept + got;
        for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
            *end = '\0';
            const char *path = path_in_line(line, address);
            if (path)
                return path;
        }
        kept = (size_t)(limit - line);
        memmove(buffer, line, kept);
    }
    return NULL;
}

static const char *mapped_path(char *buffer, uintptr_t address)
{
    /* The first is empty once the main thread has ended, and the second needs Linux 3.17. */
    static const char *const lists[] = {"/proc/self/maps", "/proc/thread-self/maps"};
    const char *path = NULL;
    for (size_t i = 0; !path && i < sizeof lists / sizeof *lists; i++) {
        int fd = open(lists[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        path = find_mapping(fd, buffer, address);
        close(fd);
    }
    return path;
}

/* The loader has no name for the program, and keeps a relative name as it was given. */
static struct cct_text record_path(struct cct_writer *writer, const char *name, uintptr_t address)
{
    char *buffer = name[0] == '/' ? NULL : cct_pages_alloc(MAPS_BUFFER_SIZE);
    const char *mapped = buffer ? mapped_path(buffer, address) : NULL;
    struct cct_text path = cct_writer_string(writer, mapped ? mapped : name);
    cct_pages_free(buffer, MAPS_BUFFER_SIZE);
    return path;
}

uint32_t module_record(struct cct_writer *writer, const struct dl_phdr_info *module,
                       uintptr_t address)
{
    char hex[2 * MAX_BUILD_ID + 1];
    read_build_id(module, hex);
    struct cct_text path = record_path(writer, module->dlpi_name, address);
    struct cct_text build_id = cct_writer_string(writer, hex);
    if (!path.text || !build_id.text)
        return 0;

    struct cct_module record = {.path = path.id, .build_id = build_id.id};
    struct stat status;
    if (!build_id.id && stat(path.text, &status) == 0) {
        record.file_size = (uint64_t)status.st_size;
        record.modified_ns = cct_timespec_ns(status.st_mtim);
    }
    uint32_t index = cct_writer_intern(writer, CCT_MODULES, &record);
    return index < CCT_FIRST_MARKER ? index : 0;
}
