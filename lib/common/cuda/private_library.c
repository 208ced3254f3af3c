/*
 * Before it searches, the loader offers any loaded library that has the wanted path or soname, and
 * afterwards any that is the same file. Ours is made to answer to none of the three. A namespace of
 * its own would do that too, but would also give it a second CUDA driver.
 */
#include "lib/common/cuda/private_library.h"

#include "lib/common/elf/elf_module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* glibc's whole link map is longer than this, and has the file's identity within it. */
    LINK_MAP_BYTES = 1120
};

/*
 * Without this, a program that loads the same file by its path would get our copy, and its other
 * libraries would then not find that by its soname.
 */
static bool forget_file(struct link_map *map)
{
    struct stat file;
    if (stat(map->l_name, &file) != 0)
        return false;
    uint64_t *words = (uint64_t *)map;
    for (size_t i = sizeof *map / sizeof *words; i + 1 < LINK_MAP_BYTES / sizeof *words; i++) {
        if (words[i] == file.st_dev && words[i + 1] == file.st_ino) {
            words[i] = UINT64_MAX;
            return true;
        }
    }
    return false;
}

/* The soname loses its first letters. */
static int change_soname(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct link_map *map = data;
    if (elf_dynamic_section(module) != map->l_ld)
        return 0;
    const ElfW(Dyn) *soname = elf_dynamic_entry(map->l_ld, DT_SONAME);
    if (soname)
        elf_store(module, &soname->d_un, soname->d_un.d_val + strlen("lib"));
    return 1;
}

void *private_library_open(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        return library;
    char unusual[PATH_MAX + sizeof ".//"];
    const char *name = basename(path);
    snprintf(unusual, sizeof unusual, "%.*s.//%s", (int)(name - path), path, name);
    library = dlopen(unusual, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map;
    if (library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 && forget_file(map))
        dl_iterate_phdr(change_soname, map);
    return library;
}
