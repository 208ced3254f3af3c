/*
 * As a library, it adds an exit handler that is older than gpucct's and so runs after the profile
 * has got its checksums. The handler makes one operation, on its own thread or on one that it
 * joins.
 */
#include "test/support/programs/operation.h"

#include <pthread.h>
#include <stdlib.h>

static void *operate(void *unused)
{
    operation();
    return unused;
}

static void very_last(int status, void *unused)
{
    (void)status;
    pthread_t thread;
    if (!getenv("ON_ANOTHER_THREAD"))
        operate(unused);
    else if (pthread_create(&thread, NULL, operate, unused) == 0)
        pthread_join(thread, NULL);
    KEEP_FRAME();
}

__attribute__((constructor)) static void on_load(void)
{
    on_exit(very_last, NULL);
}
