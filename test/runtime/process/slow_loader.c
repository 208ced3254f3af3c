/* Preloaded, it keeps the loader's lock for so long that a fork is sure to meet its holder. */
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

typedef int visitor(struct dl_phdr_info *module, size_t size, void *data);

static int linger(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)module, (void)size, (void)data;
    usleep(200);
    return 1;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int dl_iterate_phdr(visitor *visit, void *data)
{
    static __typeof__(dl_iterate_phdr) *_Atomic iterate;
    if (!iterate)
        iterate = (__typeof__(dl_iterate_phdr) *)dlsym(RTLD_NEXT, "dl_iterate_phdr");
    iterate(linger, NULL);
    return iterate(visit, data);
}
