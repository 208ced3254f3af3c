/*
 * Leaves with a command that can never start, by returning or from another thread. Prints the
 * milliseconds until the latest exit handler ran.
 */
#include "cct/base/clock.h"
#include "test/support/programs/opencl_setup.h"

#include <pthread.h>

static uint64_t left_ns;

static void print_delay(void)
{
    printf("%d\n", (int)((cct_now_ns() - left_ns) / CCT_NS_PER_MS));
}

static void *leave(void *unused)
{
    (void)unused;
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    open_device();
    cl_event never = clCreateUserEvent(context, NULL);
    OK(clEnqueueFillBuffer(queue, new_buffer(8), &argc, sizeof argc, 0, 8, 1, &never, NULL));
    atexit(print_delay);
    left_ns = cct_now_ns();
    pthread_t thread;
    if (strcmp(argv[argc - 1], "thread") == 0 && pthread_create(&thread, NULL, leave, NULL) == 0)
        pthread_join(thread, NULL);
    return EXIT_SUCCESS;
}
