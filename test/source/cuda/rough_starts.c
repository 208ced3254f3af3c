/* Starts CUDA at an awkward moment, fills five times, and leaves by _exit. */
#include <gpucct/gpucct.h>

#include <cupti.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool is_held;

static void fill_and_leave(void)
{
    CUcontext context;
    CUdeviceptr memory;
    int failed = cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
                 cuMemAlloc(&memory, 100);
    for (int i = 0; !failed && i < 5; i++)
        failed = cuMemsetD8(memory, 0, 100);
    _exit(failed || cuCtxSynchronize());
}

/* Holds up the thread that opens the profile, as it starts the thread that serves endings. */
int pthread_setname_np(pthread_t thread, const char *name) /* NOLINT(readability-inconsistent-*) */
{
    (void)thread;
    if (strcmp(name, "gpucct-finish") == 0 && !atomic_exchange(&is_held, true))
        usleep(300000);
    return 0;
}

static void *open_profile(void *unused)
{
    gpucct_context();
    return unused;
}

static int stay(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    is_held = true;
    return pause();
}

static void *hold_loader(void *unused)
{
    dl_iterate_phdr(stay, NULL);
    return unused;
}

int main(int count, char **arguments)
{
    int forks = count > 1 && strcmp(arguments[1], "fork") == 0;
    pthread_t other;
    /* The stand-in loads NVIDIA's library for this, and the child can load nothing. */
    cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, 1, &(const char *){NULL});
    if (pthread_create(&other, NULL, forks ? hold_loader : open_profile, NULL) != 0)
        return EXIT_FAILURE;
    while (!is_held)
        usleep(100);
    if (!forks || fork() == 0)
        fill_and_leave();
    int status;
    _exit(wait(&status) < 0 || status != 0);
}
