/*
 * Does what each word says, on the stand-in. Any other word launches a kernel of that name.
 * usage: windowed [early=BYTES | late=BYTES | pinned=BYTES | block=BYTES | free | copy | start |
 *                  stop | pause | resume | until_recorded | until_unrecorded | sleep=MS | fork]...
 */
#define ON_CUDA
#include "test/support/programs/workload_device.h"

#include <gpucct/gpucct.h>

#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_HELD = 16
};

/* A queue: `free` releases the oldest. */
static CUdeviceptr held[MAX_HELD];
static int oldest;
static int count;

__attribute__((noinline)) static void early(size_t bytes)
{
    OK(cuMemAlloc(&held[count++], bytes));
}

__attribute__((noinline)) static void late(size_t bytes)
{
    OK(cuMemAlloc(&held[count++], bytes));
}

static void count_call(const gpucct_operation_t *operation, void *calls)
{
    (void)operation;
    ++*(int *)calls;
}

/* Only what is recorded is reported. */
static void wait_until(bool is_recorded)
{
    static int calls;
    int id = gpucct_subscribe(count_call, &calls);
    do {
        usleep(1000);
        calls = 0;
        FINISH();
    } while ((calls > 0) != is_recorded);
    gpucct_unsubscribe(id);
}

static void go_on_in_child(void)
{
    if (fork() > 0) {
        wait(NULL);
        exit(EXIT_SUCCESS);
    }
}

static void follow(const char *word, size_t number)
{
    static char host[BYTES];
    if (strcmp(word, "early") == 0)
        early(number);
    else if (strcmp(word, "late") == 0)
        late(number);
    else if (strcmp(word, "free") == 0)
        RELEASE(held[oldest++]);
    else if (strcmp(word, "copy") == 0)
        OK(cuMemcpyHtoD(held[oldest], host, sizeof host));
    else if (strcmp(word, "pinned") == 0)
        OK(cuMemAllocHost(&(void *){0}, number));
    else if (strcmp(word, "block") == 0)
        EXPECT(gpucct_object_declare((void *)held[oldest], number) == 0);
    else if (strcmp(word, "start") == 0)
        OK(cuProfilerStart());
    else if (strcmp(word, "stop") == 0)
        OK(cuProfilerStop());
    else if (strcmp(word, "pause") == 0)
        gpucct_pause();
    else if (strcmp(word, "resume") == 0)
        gpucct_resume();
    else if (strncmp(word, "until", strlen("until")) == 0)
        wait_until(strcmp(word, "until_recorded") == 0);
    else if (strcmp(word, "sleep") == 0)
        usleep((useconds_t)number * 1000);
    else
        launch(word);
}

int main(int argc, char **argv)
{
    bool is_open = false;
    for (int i = 1; i < argc; i++) {
        char *number = argv[i];
        const char *word = strsep(&number, "=");
        if (strcmp(word, "fork") == 0) {
            go_on_in_child();
            continue;
        }
        if (!is_open && strcmp(word, "sleep") != 0 && strcmp(word, "pause") != 0 &&
            strcmp(word, "resume") != 0) {
            open_device();
            is_open = true;
        }
        follow(word, number ? strtoul(number, NULL, 10) : 0);
    }
    return EXIT_SUCCESS;
}
