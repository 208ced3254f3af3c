/* Which devices the stand-in driver has, and what it says of itself. */
#include "test/standin/driver.h"

#include <stdio.h>
#include <string.h>

CUresult cuDriverGetVersion(int *driverVersion)
{
    uint64_t chosen = standin_option("driver_version");
    *driverVersion = chosen ? (int)chosen : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= 0 && ordinal < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    (void)dev;
    snprintf(name, (size_t)len, "Stand-in GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    memset(uuid->bytes, 0x11 * (dev + 1), sizeof uuid->bytes);
    return CUDA_SUCCESS;
}
