/*
 * Does what each argument says: "start" starts CUDA, and any other is a library to load. For one
 * that leads to CUPTI, it prints that file and its version.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void load(const char *name)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    int (*get_version)(uint32_t *) =
        library ? (int (*)(uint32_t *))dlsym(library, "cuptiGetVersion") : NULL;
    Dl_info found;
    uint32_t version;
    if (!library)
        printf("%s\n", dlerror());
    else if (get_version && dladdr((void *)get_version, &found) && get_version(&version) == 0)
        printf("%s %u\n", found.dli_fname, version);
}

int main(int count, char **arguments)
{
    int (*start)(unsigned) = (int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuInit");
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "start") == 0)
            printf("cuInit %d\n", start(0));
        else
            load(arguments[i]);
    }
    return 0;
}
