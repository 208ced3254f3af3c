/* A cuFFT whose every transform is one launch. */
#include "test/gpu/mocks/mock.h"

/* The callers' further arguments are not needed. */
#define DOES(name, result)                                                                         \
    int name(void)                                                                                 \
    {                                                                                              \
        return result;                                                                             \
    }

static struct CUfunc_st transform = {.name = "transform"};

DOES(cufftPlan1d, 0)
DOES(cufftPlan2d, 0)
DOES(cufftDestroy, 0)
DOES(cufftExecC2C, mock_launch(&transform))
DOES(cufftExecR2C, mock_launch(&transform))

int cufftGetVersion(int *version)
{
    *version = 0;
    return 0;
}
