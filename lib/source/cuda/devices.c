/*
 * NVIDIA supports no CUDA call inside a callback, where the driver may hold its locks. So a thread
 * of our own asks, and the callback waits for it only briefly. The queries create no context.
 */
#include "lib/source/cuda/devices.h"

#include "lib/common/cuda/driver.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/events/devices.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/process/process_local.h"
#include "lib/source/cuda/errors.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CALLBACK_WAIT_NS (500 * CCT_NS_PER_MS)

static struct {
    CUresult (*get_count)(int *count);
    CUresult (*get)(CUdevice *device, int ordinal);
    CUresult (*get_name)(char *name, int size, CUdevice device);
    CUresult (*get_uuid)(CUuuid *uuid, CUdevice device);
    CUresult (*get_error_name)(CUresult error, const char **name);
} driver;
static _Atomic bool has_started;

/* Kept for a forked child, which has a profile of its own and must not call the driver. */
static struct cct_device devices[CCT_MAX_DEVICES];
static _Atomic int device_count;

/* The process whose thread is asking, or 0. */
static _Atomic pid_t asking_pid;

static void report_failure(const char *reason)
{
    char cause[128];
    snprintf(cause, sizeof cause, "CUDA devices are known only by their numbers: %s", reason);
    warn_line("%s", cause);
    failure_record(cause);
}

static CUresult describe(struct cct_device *device, int ordinal)
{
    CUdevice handle;
    CUuuid uuid = {0};
    *device = (struct cct_device){.api = CCT_CUDA, .ordinal = (uint32_t)ordinal};
    CUresult result = driver.get(&handle, ordinal);
    result = result ? result : driver.get_name(device->name, sizeof device->name - 1, handle);
    result = result ? result : driver.get_uuid(&uuid, handle);
    if (result == CUDA_SUCCESS)
        memcpy(device->uuid, uuid.bytes, sizeof device->uuid);
    return result;
}

static void record_all(void)
{
    for (int ordinal = 0; ordinal < device_count; ordinal++)
        device_record(&devices[ordinal]);
}

static void *ask_driver(void *unused)
{
    cuda_errors_learn(driver.get_error_name);
    int count = 0;
    CUresult failure = driver.get_count(&count);
    count = count < CCT_MAX_DEVICES ? count : CCT_MAX_DEVICES;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        CUresult result = describe(&devices[ordinal], ordinal);
        failure = failure ? failure : result;
    }
    device_count = count;
    record_all();
    if (failure) {
        char reason[sizeof "asking the driver failed with error -2147483648"];
        snprintf(reason, sizeof reason, "asking the driver failed with error %d", (int)failure);
        report_failure(reason);
    }
    asking_pid = 0;
    return unused;
}

static bool await_answer(uint64_t ns)
{
    uint64_t deadline = cct_now_ns() + ns;
    while (asking_pid == getpid()) {
        if (!nap_before(deadline))
            return false;
    }
    return true;
}

/* Registered after CUDA has started, so that it runs before the driver's teardown. */
static void await_at_exit(void)
{
    if (!await_answer(THREAD_WAIT_NS))
        report_failure("the driver did not answer");
}

PROCESS_LOCAL(atomic_bool, were_identified)

void cuda_devices_identify(void)
{
    if (!has_started || atomic_exchange(were_identified(), true))
        return;
    if (device_count > 0) {
        record_all();
        return;
    }
    if (!driver.get_count || !driver.get || !driver.get_name || !driver.get_uuid) {
        report_failure(DRIVER_SONAME " lacks cuDeviceGetUuid_v2 or another query");
        return;
    }
    asking_pid = getpid();
    if (!thread_start_detached(NULL, ask_driver, NULL)) {
        asking_pid = 0;
        report_failure("cannot start a thread");
        return;
    }
    atexit(await_at_exit);
    await_answer(CALLBACK_WAIT_NS);
}

/* Symbols are found here, since the thread that waits for ours may hold the loader's lock. */
void cuda_devices_start(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&started))
        return;
    driver.get_count = (__typeof__(driver.get_count))driver_function("cuDeviceGetCount");
    driver.get = (__typeof__(driver.get))driver_function("cuDeviceGet");
    driver.get_name = (__typeof__(driver.get_name))driver_function("cuDeviceGetName");
    /* The first version gives every MIG instance the UUID of its GPU. */
    driver.get_uuid = (__typeof__(driver.get_uuid))driver_function("cuDeviceGetUuid_v2");
    driver.get_error_name = (__typeof__(driver.get_error_name))driver_function("cuGetErrorName");
    has_started = true;
}
