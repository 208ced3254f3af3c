/* Plays CUPTI's part for threads that allocate and release at once. usage: memory_threads SCENARIO
 */
#include <gpucct/gpucct.h>

#include "test/standin/cupti_activity.h"
#include "test/support/random.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), _exit(1)))
#define FRAME __attribute__((noinline))

enum {
    THREADS = 3,
    PLACES = 64,
    PLACE_SIZE = 1 << 20,
    STEPS = 4000,
    STOPS = 300,
    /* Only a deadlock takes this long. */
    PATIENCE_SECONDS = 200,
};

static CUcontext contexts[DEVICES];

static void callback(CUpti_ApiCallbackSite site, CUpti_CallbackId id, const void *parameters,
                     int device)
{
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {.callbackSite = site,
                               .functionParams = parameters,
                               .functionReturnValue = &result,
                               .context = contexts[device]};
    standin_subscriber()(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static CUdeviceptr address_of(uint32_t place)
{
    return (CUdeviceptr)(place + 1) * PLACE_SIZE;
}

static void allocate(uint32_t place, size_t bytes, int device)
{
    cuMemAlloc_v2_params call = {&(CUdeviceptr){address_of(place)}, bytes};
    callback(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &call, device);
    callback(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &call, device);
}

static void tell_of_release(CUpti_ApiCallbackSite site, uint32_t place)
{
    callback(site, CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &(cuMemFree_v2_params){address_of(place)},
             0);
}

/* The driver's own account of each address: free, in a thread's hands, or allocated to a size. */
enum {
    FREE = 0,
    TAKEN = -1,
};
static _Atomic int64_t places[PLACES];
static _Atomic int allocations;

/* Any thread releases what another has allocated, and may get the address before that has ended. */
FRAME static void *trade(void *number)
{
    uint64_t seed = (uint64_t)(uintptr_t)number << 32U;
    for (int step = 0; step < STEPS; step++) {
        uint32_t place = random_below(&seed, PLACES);
        int64_t held = atomic_exchange(&places[place], TAKEN);
        if (held == FREE) {
            int64_t bytes = step * 10 + 1 + random_below(&seed, 1000);
            allocate(place, (size_t)bytes, (int)random_below(&seed, DEVICES));
            allocations++;
            places[place] = bytes;
        } else if (held != TAKEN) {
            tell_of_release(CUPTI_API_ENTER, place);
            places[place] = FREE;
            tell_of_release(CUPTI_API_EXIT, place);
        }
    }
    return NULL;
}

/* Prints how many allocations there were, and the bytes that are left. */
static void trade_on_threads(bool pauses)
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, trade, (void *)i) == 0);
    for (int turn = 0; pauses && turn < 200; turn++) {
        EXPECT((turn % 2 ? gpucct_resume() : gpucct_pause()) == 0);
        usleep(50);
    }
    long long live = 0;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int place = 0; place < PLACES; place++)
        live += places[place];
    printf("%d %lld\n", allocations, live);
}

FRAME static void use_once(uint32_t place, size_t bytes)
{
    allocate(place, bytes, 0);
    tell_of_release(CUPTI_API_ENTER, place);
    tell_of_release(CUPTI_API_EXIT, place);
}

static sem_t has_stopped;
static sem_t may_go_on;
static _Atomic int laps;
static _Atomic bool is_over;

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* Its lookup needs the lock that it may have interrupted. */
static void stand_still(int signal)
{
    (void)signal;
    gpucct_object_find((void *)address_of(0), &(gpucct_object_t){.size = sizeof(gpucct_object_t)});
    sem_post(&has_stopped);
    await(&may_go_on);
}

static void *run_laps(void *unused)
{
    for (; !is_over; laps++)
        use_once(0, 1);
    return unused;
}

static void allocate_in_child(void)
{
    int status;
    if (fork() == 0) {
        use_once(0, 0);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

/*
 * Stops a thread at random places in its allocations and releases. Meanwhile this one makes its
 * own, each a new peak, and would hang if the other had anything that it needs.
 */
static void overtake(void)
{
    pthread_t thread;
    EXPECT(sem_init(&has_stopped, 0, 0) == 0 && sem_init(&may_go_on, 0, 0) == 0);
    EXPECT(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stand_still}, NULL) == 0);
    EXPECT(pthread_create(&thread, NULL, run_laps, NULL) == 0);
    for (volatile int stop = 0; stop <= STOPS; stop++) {
        for (int until = laps + 3; laps < until;)
            usleep(1);
        /* The first turn makes this thread's path known. */
        if (stop > 0) {
            pthread_kill(thread, SIGUSR1);
            await(&has_stopped);
        }
        use_once(1, 2 * (size_t)(stop + 1));
        if (stop % 100 == 50)
            allocate_in_child();
        if (stop > 0)
            sem_post(&may_go_on);
    }
    is_over = true;
    pthread_join(thread, NULL);
    printf("%d 0\n", laps + STOPS + 1 + STOPS / 100);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2 && cuInit(0) == CUDA_SUCCESS);
    for (int device = 0; device < DEVICES; device++)
        EXPECT(cuDevicePrimaryCtxRetain(&contexts[device], device) == CUDA_SUCCESS);
    alarm(PATIENCE_SECONDS);
    if (strcmp(argv[1], "overtake") == 0)
        overtake();
    else
        trade_on_threads(strcmp(argv[1], "pauses") == 0);
    return 0;
}
