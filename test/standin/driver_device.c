/*
 * Which devices the stand-in driver has, and what it says of itself. CUDA_VISIBLE_DEVICES chooses
 * up to DEVICES of the machine's, by index or by the start of a UUID. These STANDIN options apply:
 *
 *   gpus=N    the machine has N devices, and not DEVICES
 *   host=N    it is another machine, whose devices have other UUIDs
 *   mig       the devices are MIG instances of one GPU, whose UUID the older call gives for all
 *   no_uuid   asking for a UUID fails
 *
 * STANDIN_GPU_NAME replaces the devices' name.
 */
#include "test/standin/driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CUDA 13 gives this name to the newer call. */
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev);

static pthread_mutex_t query_lock = PTHREAD_MUTEX_INITIALIZER;

/* A tool takes a loaded CUPTI before that of CUDA_HOME, which would not work with this driver. */
static void load_own_cupti(void)
{
    Dl_info self;
    char path[PATH_MAX];
    const char *home = getenv("CUDA_HOME");
    if (!home || !home[0] || !dladdr((void *)load_own_cupti, &self))
        return;
    snprintf(path, sizeof path, "%.*slibcupti.so", (int)(basename(self.dli_fname) - self.dli_fname),
             self.dli_fname);
    dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

/* A tool asks this before it looks for CUPTI. */
CUresult cuDriverGetVersion(int *driverVersion)
{
    load_own_cupti();
    uint64_t chosen = standin_option("driver_version");
    *driverVersion = chosen ? (int)chosen : CUDA_VERSION;
    return CUDA_SUCCESS;
}

/* It reads HHHHMMII-9495-9697-9899-9a9b9c9d9e9f: the host, 01 for an instance, and the index. */
static CUuuid uuid_of(int index, bool is_instance)
{
    uint64_t machine = standin_option("host");
    CUuuid uuid = {{(char)(machine >> 8U), (char)machine, (char)is_instance, (char)index}};
    for (size_t i = 4; i < sizeof uuid.bytes; i++)
        uuid.bytes[i] = (char)(0x90 + i);
    return uuid;
}

static bool is_named_by(int index, const char *entry)
{
    bool is_instance = standin_option("mig");
    CUuuid uuid = uuid_of(index, is_instance);
    char text[sizeof "GPU-00000000-0000-0000-0000-000000000000"];
    int used = sprintf(text, is_instance ? "MIG" : "GPU");
    for (int i = 0; i < (int)sizeof uuid.bytes; i++)
        used += sprintf(text + used, "%s%02x", i <= 10 && i % 2 == 0 && i != 2 ? "-" : "",
                        (unsigned char)uuid.bytes[i]);
    char *end;
    size_t length = strcspn(entry, ",");
    if (strtol(entry, &end, 10) == index && length > 0 && end == entry + length)
        return true;
    return length > strlen("GPU-") && strncmp(entry, text, length) == 0;
}

/* Gives the machine's index for each ordinal, and their number. A bad entry ends the list. */
static int list_visible(int indexes[DEVICES])
{
    int present = standin_option("gpus") ? (int)standin_option("gpus") : DEVICES;
    const char *entry = getenv("CUDA_VISIBLE_DEVICES");
    int count = 0;
    for (; count < DEVICES; count++) {
        int index = entry ? 0 : count;
        while (entry && index < present && !is_named_by(index, entry))
            index++;
        if (index >= present)
            break;
        indexes[count] = index;
        if (entry)
            entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : "";
    }
    return count;
}

void standin_block_queries(bool blocked)
{
    (blocked ? pthread_mutex_lock : pthread_mutex_unlock)(&query_lock);
}

static CUresult look_up(CUdevice device, int *index)
{
    int indexes[DEVICES];
    standin_block_queries(true);
    standin_block_queries(false);
    if (device < 0 || device >= list_visible(indexes))
        return CUDA_ERROR_INVALID_DEVICE;
    *index = indexes[device];
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    if (!standin_has_started())
        return CUDA_ERROR_NOT_INITIALIZED;
    *count = list_visible((int[DEVICES]){0});
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= 0 && ordinal < list_visible((int[DEVICES]){0}) ? CUDA_SUCCESS
                                                                     : CUDA_ERROR_INVALID_DEVICE;
}

/* It has callbacks, so a tool that asks from within one is entered again. */
CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    TRACE(cuDeviceGetName, name, len, dev);
    const char *chosen = getenv("STANDIN_GPU_NAME");
    CUresult result = look_up(dev, &(int){0});
    if (result == CUDA_SUCCESS)
        snprintf(name, (size_t)len, "%s%s", chosen ? chosen : "Stand-in GPU",
                 standin_option("mig") ? " MIG 1g.10gb" : "");
    return trace_exit(&call, result);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    int index = 0;
    CUresult result = standin_option("no_uuid") ? CUDA_ERROR_NOT_SUPPORTED : look_up(dev, &index);
    if (result == CUDA_SUCCESS)
        *uuid = uuid_of(index, standin_option("mig"));
    return result;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    CUresult result = cuDeviceGetUuid_v2(uuid, dev);
    if (result == CUDA_SUCCESS && standin_option("mig"))
        *uuid = uuid_of(0, false);
    return result;
}
