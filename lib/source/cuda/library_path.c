/* A library that the loader itself finds answers to its soname for good, so we do the finding. */
#include "lib/source/cuda/library_path.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The program's run path and LD_LIBRARY_PATH, and then the system's folders. Free the result. */
static Dl_serinfo *search_path(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo sizes;
    if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return NULL;
    Dl_serinfo *path = calloc(1, sizeof *path + sizes.dls_size);
    if (!path)
        return NULL;
    path->dls_size = sizes.dls_size;
    path->dls_cnt = sizes.dls_cnt;
    if (dlinfo(program, RTLD_DI_SERINFO, path) != 0)
        path->dls_cnt = 0;
    return path;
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
    Dl_serinfo *path = search_path();
    const Dl_serpath *folders = path ? path->dls_serpath : NULL;
    for (unsigned i = 0; path && !library && i < path->dls_cnt; i++)
        library = visit(folders[i].dls_name, data);
    free(path);
    return library ? library : visit_cache(soname, visit, data);
}
