/* The names of the results that the stand-in driver gives. They serve as descriptions too. */
#include "test/standin/driver.h"

#define NAMED(result)                                                                              \
    case result:                                                                                   \
        return #result

static const char *name_of(CUresult result)
{
    switch (result) {
        NAMED(CUDA_SUCCESS);
        NAMED(CUDA_ERROR_INVALID_VALUE);
        NAMED(CUDA_ERROR_OUT_OF_MEMORY);
        NAMED(CUDA_ERROR_NO_DEVICE);
        NAMED(CUDA_ERROR_INVALID_DEVICE);
        NAMED(CUDA_ERROR_INVALID_IMAGE);
        NAMED(CUDA_ERROR_INVALID_CONTEXT);
        NAMED(CUDA_ERROR_INVALID_HANDLE);
        NAMED(CUDA_ERROR_NOT_FOUND);
        NAMED(CUDA_ERROR_NOT_READY);
        NAMED(CUDA_ERROR_NOT_SUPPORTED);
    default:
        return NULL;
    }
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = name_of(error);
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}
