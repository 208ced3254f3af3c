/* A library that the loader itself finds answers to its soname for good, so we do the finding. */
#include "lib/common/cuda/library_path.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The program's run path and LD_LIBRARY_PATH, and then the system's folders. */
static const Dl_serinfo *search_path(void)
{
    /* Twice the longest variable that Linux allows. A failed malloc would change what is found. */
    static union {
        Dl_serinfo path;
        char bytes[256 * 1024];
    } room;
    void *program = dlopen(NULL, RTLD_LAZY);
    bool found = program && dlinfo(program, RTLD_DI_SERINFOSIZE, &room) == 0 &&
                 room.path.dls_size <= sizeof room && dlinfo(program, RTLD_DI_SERINFO, &room) == 0;
    return found ? &room.path : NULL;
}

/* In each of its formats, the cache holds whole paths that end in a zero byte. */
static void *visit_cache(const char *soname, folder_visitor *visit, const void *data)
{
    FILE *cache = fopen("/etc/ld.so.cache", "re");
    if (!cache)
        return NULL;
    void *library = NULL;
    char *path = NULL;
    for (size_t size = 0; !library && getdelim(&path, &size, '\0', cache) > 0;) {
        if (path[0] == '/' && strcmp(strrchr(path, '/') + 1, soname) == 0)
            library = visit(dirname(path), data);
    }
    free(path);
    fclose(cache);
    return library;
}

void *library_path_visit(const char *soname, folder_visitor *visit, const void *data)
{
    void *library = NULL;
    const Dl_serinfo *path = search_path();
    const Dl_serpath *folders = path ? path->dls_serpath : NULL;
    for (unsigned i = 0; path && !library && i < path->dls_cnt; i++)
        library = visit(folders[i].dls_name, data);
    return library ? library : visit_cache(soname, visit, data);
}
