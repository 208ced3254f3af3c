/* Indexes the ELF files under each directory, whatever their names and depths. */
#include "lib/analysis/symbols/search_path.h"

#include "cct/base/clock.h"
#include "cct/base/regular_file.h"

#include <elfutils/libdwelf.h>
#include <fts.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_BUILD_ID = 64
};

static enum file_detail detail_of(Elf *elf)
{
    enum file_detail detail = ONLY_EXPORTS;
    size_t strings = 0;
    elf_getshdrstrndx(elf, &strings);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(elf, strings, header.sh_name);
        if (name && (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0))
            return DEBUG_INFORMATION;
        detail = header.sh_type == SHT_SYMTAB ? SYMBOL_TABLE : detail;
    }
    return detail;
}

/* A file without a build id is known by what `mv` and `cp -p` keep. */
static const char *key_without_build_id(struct run *run, const char *path, uint64_t size,
                                        int64_t modified_ns)
{
    return pool_format(&run->strings, "%s %" PRIu64 " %" PRId64, basename(path), size, modified_ns);
}

static const char *key_of(struct run *run, Elf *elf, const char *path, const struct stat *status)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size <= 0)
        return key_without_build_id(run, path, (uint64_t)status->st_size,
                                    cct_timespec_ns(status->st_mtim));
    char hex[2 * MAX_BUILD_ID + 1];
    for (ssize_t i = 0; i < size && i < MAX_BUILD_ID; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const unsigned char *)id)[i]);
    return pool_text(&run->strings, hex);
}

static void index_file(struct run *run, const char *path)
{
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(path, &status, &cause);
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN)) {
        struct found_file file = {key_of(run, elf, path, &status), pool_raw(&run->strings, path),
                                  detail_of(elf)};
        uint32_t index = table_add(&run->known.found.table, &file);
        if (index && run->known.found.at[index].detail < file.detail)
            run->known.found.at[index] = file;
    }
    elf_end(elf);
    close(fd);
}

/* Links to files count. Those to directories do not, nor other file systems, such as /proc. */
static void index_directory(struct run *run, char *path)
{
    FTS *walk = fts_open((char *[]){path, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            index_file(run, entry->fts_path);
        else if (entry->fts_errno && entry->fts_level == FTS_ROOTLEVEL)
            run_warn(run, pool_format(&run->strings, "cannot search %s: %s", entry->fts_path,
                                      strerror(entry->fts_errno)));
    }
    fts_close(walk);
}

static void index_all(struct run *run, const char *list)
{
    char *path = malloc(strlen(list) + 1);
    run->strings.failed |= !path;
    elf_version(EV_CURRENT);
    while (path && *list) {
        char *end = path;
        for (; *list && *list != ':'; list++) {
            list += list[0] == '\\' && list[1];
            *end++ = *list;
        }
        *end = '\0';
        list += *list == ':';
        if (path[0])
            index_directory(run, path);
    }
    free(path);
}

struct found_file search_path_find(struct run *run, const struct run_module *module)
{
    const char *list = run->options.is_own ? NULL : getenv(ENV_SEARCH_PATH);
    if (!list)
        return (struct found_file){0};
    if (!run->known.has_searched)
        index_all(run, list);
    run->known.has_searched = true;
    const char *key =
        module->build_id[0]
            ? module->build_id
            : key_without_build_id(run, module->path, module->file_size, module->modified_ns);
    return run->known.found.at[table_find(&run->known.found.table, &key)];
}
