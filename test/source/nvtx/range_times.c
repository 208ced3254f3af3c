/* Ranges that take time on the host. Runs the scenario that its first argument names. */
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <gpucct/gpucct.h>
#include <nvtx3/nvToolsExt.h>

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    NAP_US = 5000,
    THREADS = 4,
    MANY_THREADS = 16,
};

static const char *argument;

static void nap_in(const char *name)
{
    nvtxRangePushA(name);
    usleep(NAP_US);
    nvtxRangePop();
}

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The profile is opened inside the first step. */
static void nested(void)
{
    long start_ns = now_ns();
    nvtxRangePushA("main");
    nap_in("load");
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("step");
        nap_in("prepare");
        operation();
        nvtxRangePop();
    }
    nvtxRangePop();
    printf("%ld\n", now_ns() - start_ns);
}

static void recursive(void)
{
    operation();
    for (int depth = 0; depth < atoi(argument); depth++)
        nvtxRangePushA("solve");
    usleep(NAP_US);
    for (int depth = 0; depth < atoi(argument); depth++)
        nvtxRangePop();
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void on_thread(void *(*function)(void *), void *data)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, data);
    pthread_join(thread, NULL);
}

static void started(void)
{
    operation();
    nvtxRangeId_t epoch = nvtxRangeStartA("epoch");
    nap_in("step");
    usleep(NAP_US);
    nvtxRangeEnd(epoch);
}

static void overlapping(void)
{
    nvtxRangeId_t ids[100];
    int count = atoi(argument);
    operation();
    for (int i = 0; i < count; i++)
        ids[i] = nvtxRangeStartA("request");
    usleep(NAP_US);
    for (int i = 0; i < count; i++)
        on_thread(end_range, &ids[i]);
}

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        nvtxRangePushA("item");
        nvtxRangePop();
    }
    nvtxRangePushA("never popped");
    usleep(NAP_US);
    return unused;
}

/* Before the profile is opened, while it is, and afterwards. */
static void threads(void)
{
    for (int round = 0; round < 3; round++) {
        pthread_t workers[THREADS];
        for (int i = 0; i < THREADS; i++)
            pthread_create(&workers[i], NULL, work, NULL);
        if (round == 1)
            operation();
        for (int i = 0; i < THREADS; i++)
            pthread_join(workers[i], NULL);
    }
}

static void numbered(void)
{
    for (int i = 0; i < 100000; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        nvtxRangePushA(name);
        nvtxRangePop();
        if (i == 50000)
            operation();
    }
}

static void without_work(const char *name)
{
    nvtxRangePushA(name);
    nvtxRangePop();
}

/* The argument is a format, for a word that spells the step and then its number. */
static void crowd(void)
{
    for (int i = 0; i < 40000; i++) {
        char word[6] = "";
        char name[64];
        for (int place = 0, rest = i; place < 5; place++, rest /= 10)
            word[place] = (char)('q' + rest % 10);
        snprintf(name, sizeof name, argument, word, i);
        without_work(name);
    }
}

static void amid_a_crowd(void)
{
    crowd();
    for (int i = 0; i < 2; i++) {
        nvtxRangeId_t id = nvtxRangeStartA("load epoch");
        nvtxRangePushA("load weights");
        nvtxRangePushA("step 39999");
        usleep(NAP_US);
        operation();
        nvtxRangePop();
        nvtxRangePop();
        nvtxRangeEnd(id);
    }
}

static void amid_a_later_crowd(void)
{
    operation();
    amid_a_crowd();
}

/* Far more nestings than tallies have room for, with work in each layer and none in the log. */
static void training(void)
{
    operation();
    for (int step = 0; step < 3000; step++) {
        char name[32];
        snprintf(name, sizeof name, "epoch %d", step / 100);
        nvtxRangePushA(name);
        snprintf(name, sizeof name, "step %d", step % 100);
        nvtxRangePushA(name);
        for (int layer = 0; layer < 24; layer++) {
            snprintf(name, sizeof name, "layer %d", layer);
            nvtxRangePushA(name);
            operation();
            nvtxRangePop();
        }
        without_work("log");
        nvtxRangePop();
        nvtxRangePop();
    }
}

/* 90,000 nestings of 300 names. */
static void amid_nestings(void)
{
    operation();
    for (int i = 0; i < 90000; i++) {
        char outer[] = {(char)('g' + i / 300 % 20), (char)('g' + i / 6000), 0};
        char inner[] = {(char)('g' + i % 20), (char)('g' + i % 300 / 20), 0};
        nvtxRangePushA(outer);
        without_work(inner);
        nvtxRangePop();
    }
    argument = "load";
    amid_a_crowd();
}

static pthread_barrier_t barrier;

/* Threads take their slots in one order, and come to their first range in another. */
static void *come_and_go(void *nap_us)
{
    operation();
    pthread_barrier_wait(&barrier);
    usleep(*(useconds_t *)nap_us);
    for (char name[] = "g"; name[0] <= 'z'; name[0]++)
        without_work(name);
    nvtxRangePushA("never popped");
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void changing_threads(void)
{
    operation();
    pthread_barrier_init(&barrier, NULL, MANY_THREADS);
    for (int round = 0; round < atoi(argument); round++) {
        pthread_t workers[MANY_THREADS];
        useconds_t naps_us[MANY_THREADS];
        for (int i = 0; i < MANY_THREADS; i++) {
            naps_us[i] = (useconds_t)((i + 1) * (round + 1) % 17 * 100);
            pthread_create(&workers[i], NULL, come_and_go, &naps_us[i]);
        }
        for (int i = 0; i < MANY_THREADS; i++)
            pthread_join(workers[i], NULL);
    }
}

static void *stay_in_range(void *unused)
{
    nvtxRangePushA("worker");
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

static void left_open(void)
{
    pthread_t thread;
    operation();
    nap_in("closed");
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, stay_in_range, NULL);
    pthread_barrier_wait(&barrier);
    nvtxRangePushA("pushed");
    nvtxRangeStartA("started");
    usleep(NAP_US);
    if (strcmp(argument, "_exit") == 0)
        _exit(0);
    if (strcmp(argument, "return") != 0)
        raise(atoi(argument));
}

/* Prints the longest that it can have been recorded. */
static void paused(void)
{
    operation();
    long start_ns = now_ns();
    nvtxRangePushA("across");
    usleep(NAP_US);
    gpucct_pause();
    long pause_ns = now_ns();
    nap_in("unseen");
    nvtxRangePushA("into");
    pause_ns = now_ns() - pause_ns;
    gpucct_resume();
    usleep(NAP_US);
    gpucct_pause();
    long end_ns = now_ns();
    usleep(NAP_US);
    nvtxRangePop();
    nvtxRangePop();
    printf("%ld\n", end_ns - start_ns - pause_ns);
}

static void forked(void)
{
    nvtxRangePushA("parent");
    nap_in("before");
    operation();
    pid_t child = fork();
    if (child == 0) {
        nap_in("child");
        if (argument[0])
            operation();
        nvtxRangePop();
        _exit(0);
    }
    waitpid(child, NULL, 0);
    nvtxRangePop();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(nested),
                                                SCENARIO(recursive),
                                                SCENARIO(started),
                                                SCENARIO(overlapping),
                                                SCENARIO(threads),
                                                SCENARIO(numbered),
                                                SCENARIO(left_open),
                                                SCENARIO(paused),
                                                SCENARIO(forked),
                                                SCENARIO(amid_a_crowd),
                                                SCENARIO(amid_a_later_crowd),
                                                SCENARIO(amid_nestings),
                                                SCENARIO(training),
                                                SCENARIO(changing_threads),
                                                {0}};
    argument = argc > 2 ? argv[2] : "";
    find_scenario(scenarios, argv[1])->run();
    return EXIT_SUCCESS;
}
