/*
 * Plays CUPTI's part, and repeats some operations on a thread that may make no system call. Prints
 * how many locks and allocations the first round took, how many the later ones, and how many a
 * buffer with all of their records. The paths run through a library that could be unloaded.
 * usage: known_paths LIBRARY-OF-HOPS
 */
#include <gpucct/gpucct.h>

#include "test/runtime/capture/hop.h"
#include "test/standin/cupti_activity.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ROUNDS = 1000,
    SKIPPED = 77,
};

static _Thread_local int slow_calls;
static CUcontext cuda_context;
static CUdeviceptr device_memory;

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static int (*_Atomic next)(pthread_mutex_t *);
    if (!next)
        next = (int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, "pthread_mutex_lock");
    slow_calls++;
    return next(mutex);
}

/* It takes the loader's lock. */
int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
    static __typeof__(dl_iterate_phdr) *_Atomic next;
    if (!next)
        next = (__typeof__(dl_iterate_phdr) *)dlsym(RTLD_NEXT, "dl_iterate_phdr");
    slow_calls++;
    return next(callback, data);
}

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");

void *malloc(size_t size)
{
    slow_calls++;
    return glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    slow_calls++;
    return glibc_calloc(nmemb, size);
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/*
 * Any other ends the process with SIGSYS. The clock is a system call only where there is no vDSO.
 * qemu has no filters, and lists the calls instead.
 */
static void forbid_system_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)), ALLOW(write),
        ALLOW(exit_group), ALLOW(clock_gettime), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) && !getenv("QEMU_LOG")))
        _exit(SKIPPED);
}

static uint32_t play(CUpti_CallbackId id, const void *parameters)
{
    static uint32_t last_id = 1000;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {.functionParams = parameters,
                               .functionReturnValue = &result,
                               .symbolName = "tick",
                               .context = cuda_context,
                               .correlationId = ++last_id};
    standin_subscriber()(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    data.callbackSite = CUPTI_API_EXIT;
    standin_subscriber()(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    return last_id;
}

#define PLAY(call, ...) play(CUPTI_DRIVER_TRACE_CBID_##call, &(call##_params){__VA_ARGS__})

/* Writes the launch's record, and gives its size. */
static size_t play_round(uint8_t *buffer)
{
    struct work work = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                        .function.name = "tick",
                        .shape = {{1, 1, 1}, {1, 1, 1}, 0},
                        .ns = 5,
                        .id = PLAY(cuLaunchKernel, 0)};
    PLAY(cuMemcpyHtoD_v2, device_memory, buffer, 8);
    PLAY(cuMemsetD8_v2, device_memory, 0, 8);
    PLAY(cuStreamSynchronize, 0);
    /* Each is at a new address, and makes a new peak. */
    static CUdeviceptr address = 1 << 20;
    PLAY(cuMemAlloc_v2, &address, address);
    PLAY(cuMemFree_v2, address++);
    if (gpucct_context() == GPUCCT_NO_CONTEXT)
        _exit(EXIT_FAILURE);
    return activity_encode(buffer, &work, 1);
}

static int slow_calls_of_delivery(uint8_t *buffer, size_t used)
{
    int before = slow_calls;
    standin_buffer_receiver()(NULL, 0, buffer, used, used);
    return slow_calls - before;
}

static int play_rounds(const struct hop *after, int size)
{
    (void)after, (void)size;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&cuda_context, 0) || cuCtxSetCurrent(cuda_context) ||
        cuMemAlloc(&device_memory, 8))
        return EXIT_FAILURE;
    /* Or freeing the buffers would shrink the heap, or unmap them. */
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    mallopt(M_MMAP_MAX, 0);
    uint8_t *first = malloc(LARGEST_RECORD);
    uint8_t *rest = calloc(ROUNDS, LARGEST_RECORD);
    slow_calls = 0;
    int at_first = 0;
    size_t used = 0;
    for (int round = 0; round < ROUNDS; round++) {
        used += play_round(round == 0 ? first : rest + used);
        if (round == 0) {
            slow_calls_of_delivery(first, used);
            used = 0;
            at_first = slow_calls;
            forbid_system_calls();
        }
    }
    int later = slow_calls - at_first;
    char line[64];
    int length = snprintf(line, sizeof line, "%d %d %d\n", at_first, later,
                          slow_calls_of_delivery(rest, used));
    bool written = write(STDOUT_FILENO, line, (size_t)length) == length;
    syscall(SYS_exit_group, written ? EXIT_SUCCESS : EXIT_FAILURE);
    return EXIT_FAILURE;
}

int main(int count, char **words)
{
    void *library = count > 1 ? dlopen(words[1], RTLD_NOW) : NULL;
    if (!library)
        return EXIT_FAILURE;
    const struct hop route[] = {{(__typeof__(play_rounds) *)dlsym(library, "hop_1")},
                                {play_rounds}};
    return NEXT_HOP(route, 0);
}
