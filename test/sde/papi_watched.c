/*
 * Threads do seeded work of every kind on the stand-in, while this one begins to read every metric.
 * It then prints what it reads, and kills itself, so that its rows stay as they were.
 * usage: papi_watched [refused | fork]
 */
#include <gpucct/gpucct.h>

#include "cct/format/format.h"
#include "test/standin/standin.h"
#include "test/support/random.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <nvtx3/nvToolsExt.h>
#include <papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), _exit(1)))
#define FRAME __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    THREADS = 2,
    LEVELS = 3,
    HELD = 8,
    SKIPPED = 77,
};

struct worker {
    uint64_t seed;
    int device;
    CUdeviceptr buffer;
    CUdeviceptr held[HELD];
    void *pinned;
    bool has_block;
};

static int own_metrics[3];
static _Atomic int steps;
static _Atomic int allowed_steps;
static _Atomic bool is_over;
static int events = PAPI_NULL;
/* All but the function have over CCT_WATCH_THRESHOLD rows and contexts, whatever the metric. */
static const char *const scopes[] = {"", ".kernel.even", ".range.outer", ".fn.descend"};

static void add_own(uint64_t *seed)
{
    EXPECT(gpucct_metric_add(gpucct_context(), own_metrics[random_below(seed, COUNT(own_metrics))],
                             (int64_t)random_below(seed, 100000) - 1000) == 0);
}

static void change_memory(struct worker *self, size_t bytes)
{
    CUdeviceptr *held = &self->held[random_below(&self->seed, HELD)];
    CUdeviceptr old = *held;
    *held = 0;
    EXPECT(!(old ? cuMemFree(old) : cuMemAlloc(held, bytes + (size_t)steps)));
}

FRAME static void operate(struct worker *self)
{
    static struct CUfunc_st kernels[THREADS][2] = {{{.name = "even"}, {.name = "odd"}},
                                                   {{.name = "even"}, {.name = "odd"}}};
    char host[256] = "";
    uint32_t size = 1 + random_below(&self->seed, sizeof host - 1);
    switch (random_below(&self->seed, 12)) {
    case 0:
        EXPECT(!cuMemcpyHtoD(self->buffer, host, size));
        break;
    case 1:
        EXPECT(!cuMemsetD8(self->buffer, 0, size) && !cuCtxSynchronize());
        break;
    case 2:
    case 3:
        change_memory(self, size);
        break;
    case 4:
        EXPECT(!(self->pinned ? cuMemFreeHost(self->pinned) : 0) &&
               !cuMemAllocHost(&self->pinned, size));
        break;
    case 5:
        EXPECT(!(self->has_block ? gpucct_object_retire((void *)self->buffer)
                                 : gpucct_object_declare((void *)self->buffer, size)));
        self->has_block = !self->has_block;
        break;
    case 6:
        EXPECT(cuMemAlloc(&(CUdeviceptr){0}, (size_t)size << 50U));
        break;
    case 7:
        add_own(&self->seed);
        break;
    default:
        EXPECT(!cuLaunchKernel(&kernels[self->device][size % 2], size, 1, 1, 1, 1, 1, 0, NULL, NULL,
                               NULL));
    }
}

/* Three call sites at each level, one of them in a range. */
FRAME static void descend(struct worker *self, int levels, void (*leaf)(struct worker *))
{
    uint32_t site = random_below(&self->seed, 3);
    if (levels == 0)
        leaf(self);
    if (levels > 0 && site == 0)
        descend(self, levels - 1, leaf);
    if (levels > 0 && site == 1)
        descend(self, levels - 1, leaf);
    if (levels > 0 && site == 2) {
        nvtxRangePushA(levels % 2 ? "outer" : "inner");
        descend(self, levels - 1, leaf);
        nvtxRangePop();
    }
}

static void *work(void *worker)
{
    struct worker *self = worker;
    CUcontext context;
    EXPECT(!cuDevicePrimaryCtxRetain(&context, self->device) && !cuCtxSetCurrent(context) &&
           !cuMemAlloc(&self->buffer, 256));
    while (!is_over) {
        if (steps >= allowed_steps) {
            usleep(50);
            continue;
        }
        descend(self, LEVELS, operate);
        steps++;
    }
    EXPECT(!cuCtxSynchronize());
    return NULL;
}

static void await_steps(int more)
{
    for (allowed_steps += more; steps < allowed_steps;)
        usleep(100);
}

static long long read_event(const char *metric, const char *scope)
{
    char name[PAPI_MAX_STR_LEN];
    long long value;
    snprintf(name, sizeof name, "sde:::gpucct::%s%s", metric, scope);
    EXPECT(PAPI_add_named_event(events, name) == PAPI_OK && PAPI_start(events) == PAPI_OK);
    EXPECT(PAPI_read(events, &value) == PAPI_OK && PAPI_stop(events, &value) == PAPI_OK);
    EXPECT(PAPI_cleanup_eventset(events) == PAPI_OK);
    return value;
}

static long long read_root(const char *metric)
{
    int64_t value;
    EXPECT(gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, metric, &value) == 0);
    return value;
}

/* Each reading lets the threads take some more steps. */
static void read_all(size_t first_scope, size_t end_scope, bool prints)
{
    gpucct_metric_t metric = {.size = sizeof metric};
    for (int i = 0; gpucct_metric(GPUCCT_SELF, i, &metric) == 0; i++) {
        for (size_t scope = first_scope; scope < end_scope; scope++) {
            allowed_steps += 4;
            long long value = read_event(metric.name, scopes[scope]);
            long long root = scope == 0 ? read_root(metric.name) : value;
            if (prints)
                printf("%s%s %lld %lld\n", metric.name, scopes[scope], value, root);
        }
    }
}

/* After PROT_NONE, a read that looks at any row ends the process. */
static void protect_rows(int protection)
{
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[5000]; maps && fgets(line, sizeof line, maps);) {
        char *start;
        char *end;
        unsigned long offset;
        if (!strstr(line, ".gpucct") || sscanf(line, "%p-%p rw-s %lx", &start, &end, &offset) != 3)
            continue;
        for (start += offset ? 0 : getpagesize(); start < end;) {
            const struct cct_chunk *chunk = (void *)start;
            start += chunk->size;
            if (chunk->table == CCT_ROWS)
                count += mprotect((void *)chunk, chunk->size, protection) == 0;
        }
    }
    EXPECT(count > 0);
}

static void refuse_membarrier(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}))
        _exit(SKIPPED);
}

static void add_one(struct worker *unused)
{
    (void)unused;
    EXPECT(gpucct_metric_add(gpucct_context(), own_metrics[0], 1) == 0);
}

/* The handle is that of its own call, under which new contexts keep coming. */
FRAME static void count_from_zero(void)
{
    struct worker worker = {0};
    gpucct_handle_t call;
    int64_t below;
    EXPECT(gpucct_parent(GPUCCT_SELF, gpucct_context(), &call) == 0);
    EXPECT(read_event("launches", "") == 0);
    for (int added = 0; added < 200; added++) {
        EXPECT(gpucct_inclusive(GPUCCT_SELF, call, "own_sum", &below) == 0 && below == added);
        EXPECT(read_event("own_sum", "") == added && read_root("own_sum") == added);
        descend(&worker, LEVELS + 1, add_one);
    }
}

static void count_in_child(void)
{
    int status;
    if (fork() == 0) {
        count_from_zero();
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    static const char *const own_names[] = {
        [GPUCCT_SUM] = "own_sum", [GPUCCT_MIN] = "own_min", [GPUCCT_MAX] = "own_max"};
    static struct worker workers[THREADS] = {{.seed = 1},
                                             {.seed = UINT64_C(1) << 32U, .device = 1}};
    pthread_t threads[THREADS];
    bool is_refused = argc > 1 && strcmp(argv[1], "refused") == 0;
    if (is_refused)
        refuse_membarrier();
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && !cuInit(0));
    EXPECT(PAPI_create_eventset(&events) == PAPI_OK);
    for (uint32_t i = 0; i < COUNT(own_metrics); i++)
        own_metrics[i] = gpucct_metric_define(
            &(gpucct_metric_t){sizeof(gpucct_metric_t), .name = own_names[i], .combine = i});
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    await_steps(300);
    for (int round = 0; round < 3; round++) {
        read_all(0, COUNT(scopes), false);
        EXPECT(gpucct_pause() == 0);
        await_steps(100);
        EXPECT(gpucct_resume() == 0);
    }
    await_steps(500);
    is_over = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(gpucct_flush_times() == 0);
    /* A read that found a new path being added has left its watch to the next. */
    read_all(0, COUNT(scopes), false);
    if (argc > 1 && strcmp(argv[1], "fork") == 0)
        count_in_child();
    read_all(COUNT(scopes) - 1, COUNT(scopes), true);
    protect_rows(is_refused ? PROT_READ : PROT_NONE);
    read_all(0, COUNT(scopes) - 1, true);
    fflush(stdout);
    raise(SIGKILL);
}
