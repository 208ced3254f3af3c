/*
 * Mocks of the libraries that the kit runs, on the stand-in driver. They test the kit's verdicts,
 * and say nothing of the real libraries. MOCK names a fault to commit.
 */
#ifndef GPU_MOCK_H
#define GPU_MOCK_H

#include "test/standin/standin.h"

#include <stdlib.h>
#include <string.h>

static inline bool mock_has(const char *fault)
{
    const char *chosen = getenv("MOCK");
    return chosen && strcmp(chosen, fault) == 0;
}

static inline int mock_launch(CUfunction kernel)
{
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

#endif
