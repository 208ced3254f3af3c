/* Asks for the work of the call that it is in, after a region in which one thread is early. */
#include "test/support/programs/operation.h"

#include <gpucct/gpucct.h>

#include <omp.h>
#include <stdio.h>

FRAME static long solve(int early)
{
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == early)
            operation();
#pragma omp barrier
        if (omp_get_thread_num() != early)
            operation();
    }
    gpucct_handle_t call = GPUCCT_NO_CONTEXT;
    int64_t syncs = -1;
    gpucct_parent(GPUCCT_SELF, gpucct_context(), &call);
    gpucct_inclusive(GPUCCT_SELF, call, "syncs", &syncs);
    return (long)syncs;
}

int main(void)
{
    printf("%ld ", solve(1));
    printf("%ld ", solve(0));
    int64_t all = -1;
    gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, "syncs", &all);
    printf("%ld\n", (long)all);
    return 0;
}
