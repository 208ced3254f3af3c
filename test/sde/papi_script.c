/*
 * A PAPI program that takes its events from standard input, where gpucct cannot see them ahead.
 * Built with WORK, it also launches kernels on the stand-in. Each line is one of the commands
 * below.
 */
#include <papi.h>
#include <sde_lib.h>

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

static int events = PAPI_NULL;

static long long value(void)
{
    long long read;
    EXPECT(PAPI_read(events, &read) == PAPI_OK);
    return read;
}

static void print_value(const char *unused)
{
    (void)unused;
    printf("%lld\n", value());
}

static void add(const char *name)
{
    char full[PAPI_HUGE_STR_LEN];
    long long last;
    snprintf(full, sizeof full, "sde:::gpucct::%s", name);
    if (events == PAPI_NULL)
        EXPECT(PAPI_create_eventset(&events) == PAPI_OK);
    else if (PAPI_num_events(events) > 0)
        EXPECT(PAPI_stop(events, &last) == PAPI_OK && PAPI_cleanup_eventset(events) == PAPI_OK);
    if (PAPI_add_named_event(events, full) != PAPI_OK) {
        puts("refused");
        return;
    }
    EXPECT(PAPI_start(events) == PAPI_OK);
    print_value(NULL);
}

/* Prints whether an enumeration has the event. */
static void listed(const char *name)
{
    int component = PAPI_get_component_index("sde");
    int code = PAPI_NATIVE_MASK;
    int found = 0;
    char symbol[PAPI_MAX_STR_LEN];
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        found |= PAPI_event_code_to_name(code, symbol) == PAPI_OK &&
                 strcmp(strrchr(symbol, ':') + 1, name) == 0;
    printf("%d\n", found);
}

static void registered(const char *name)
{
    printf("%d\n", papi_sde_get_counter_handle(papi_sde_init("gpucct"), name) != NULL);
}

static void move(const char *directory)
{
    char moved[PATH_MAX];
    snprintf(moved, sizeof moved, "%s.moved", directory);
    EXPECT(rename(directory, moved) == 0);
}

static void remove_files(const char *pattern)
{
    glob_t files;
    EXPECT(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        EXPECT(remove(files.gl_pathv[i]) == 0);
    globfree(&files);
}

#ifdef WORK
#include "test/standin/standin.h"

#include <gpucct/gpucct.h>
#include <nvtx3/nvToolsExt.h>

enum {
    MOST_KERNELS = 10000
};

/* The numbers of the first kernel and of the last. Each runs in a range with its number. */
static void launch(const char *numbers)
{
    int first;
    int last;
    EXPECT(sscanf(numbers, "%d %d", &first, &last) == 2 && last <= MOST_KERNELS);
    CUcontext context;
    EXPECT(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
    for (int i = first; i <= last; i++) {
        static struct CUfunc_st kernels[MOST_KERNELS + 1];
        static char names[MOST_KERNELS + 1][16];
        snprintf(names[i], sizeof names[i], "k%d", i);
        kernels[i] = (struct CUfunc_st){.name = names[i], .index = (uint32_t)i};
        nvtxRangePushA(names[i]);
        EXPECT(!cuLaunchKernel(&kernels[i], 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
        nvtxRangePop();
    }
    EXPECT(!cuCtxSynchronize());
}

/* Replays a graph of one fill. */
static void replay(const char *unused)
{
    (void)unused;
    CUcontext context;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec instance;
    CUDA_MEMSET_NODE_PARAMS fill = {.elementSize = 1, .width = 64, .height = 1};
    EXPECT(!cuCtxGetCurrent(&context) && !cuMemAlloc(&fill.dst, fill.width));
    EXPECT(!cuGraphCreate(&graph, 0) &&
           !cuGraphAddMemsetNode(&node, graph, NULL, 0, &fill, context));
    EXPECT(!cuGraphInstantiateWithFlags(&instance, graph, 0) && !cuGraphLaunch(instance, NULL));
    EXPECT(!cuCtxSynchronize());
}

static _Atomic int has_launched;

static void *launch_apart(void *numbers)
{
    launch(numbers);
    has_launched = 1;
    return NULL;
}

/* Reads for as long as another thread launches. */
static void race(const char *numbers)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, launch_apart, (void *)numbers) == 0);
    for (long long last = 0, now; !has_launched; last = now)
        EXPECT((now = value()) >= last);
    pthread_join(thread, NULL);
    print_value(NULL);
}

static void block(const char *unused)
{
    (void)unused;
    sigset_t pipes;
    sigemptyset(&pipes);
    sigaddset(&pipes, SIGPIPE);
    EXPECT(pthread_sigmask(SIG_BLOCK, &pipes, NULL) == 0);
}

#ifdef LINKED
static void own_total(const char *metric)
{
    int64_t total;
    EXPECT(gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, metric, &total) == 0);
    printf("%lld\n", (long long)total);
}

static void attach(const char *unused)
{
    (void)unused;
    EXPECT(gpucct_papi_attach(NULL) == 0);
}
#endif
#endif

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(const char *rest);
    } commands[] = {
        {"add", add},         {"read", print_value},
        {"listed", listed},   {"registered", registered},
        {"move", move},       {"remove", remove_files},
#ifdef WORK
        {"launch", launch},   {"race", race},
        {"replay", replay},   {"block", block},
#endif
#ifdef LINKED
        {"total", own_total}, {"attach", attach},
#endif
    };
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    for (char line[1024]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        char *rest = line;
        line[strcspn(line, "\n")] = '\0';
        const char *name = strsep(&rest, " ");
        size_t i = 0;
        while (strcmp(commands[i].name, name) != 0)
            EXPECT(++i < sizeof commands / sizeof *commands);
        commands[i].run(rest);
    }
    return 0;
}
