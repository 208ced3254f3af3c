/*
 * Plays a recording's calls and records to the stand-in's CUPTI, under their own correlation ids.
 * Its input has a line "CALL ID COUNT TIME" for each call, and then a line for each of its records:
 * "KIND START NANOSECONDS DEVICE BYTES SOURCE TARGET NAME", with memory 0 pageable, 1 pinned and 2
 * a device's. The monotonic clock of the whole process stands at the latest call's time.
 */
#include "test/standin/driver.h"

#include "cct/base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_RECORDS = 64
};

static CUdeviceptr memories[3];
static _Atomic int64_t now_ns = 1;
/* Once the input has ended the clock runs on, so that bounded waits end. */
static _Atomic int64_t lead_ns;

static int64_t real_ns(clockid_t clock)
{
    struct timespec time;
    syscall(SYS_clock_gettime, clock, &time);
    return cct_timespec_ns(time);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock == CLOCK_MONOTONIC)
        *time = cct_ns_timespec(lead_ns ? real_ns(clock) + lead_ns : now_ns);
    else
        *time = cct_ns_timespec(real_ns(clock));
    return 0;
}

static uint64_t next_number(char **rest)
{
    return strtoull(*rest, rest, 10);
}

static struct work read_record(uint32_t id)
{
    char *line = NULL;
    if (getline(&line, &(size_t){0}, stdin) < 0)
        abort();
    char *rest = strchr(line, ' ');
    uint64_t start = next_number(&rest);
    uint64_t ns = next_number(&rest);
    uint32_t device = (uint32_t)next_number(&rest);
    uint64_t bytes = next_number(&rest);
    uint64_t source = memories[next_number(&rest)];
    uint64_t target = memories[next_number(&rest)];
    rest[strcspn(rest, "\n")] = '\0';
    struct work work = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    if (line[0] != 'k')
        work = line[0] == 'c' ? copy_work(target, source, bytes) : fill_work(target, 1, bytes, 1);
    /* Records come late, so the line is never freed. */
    work.function.name = rest + 1;
    work.id = id;
    work.start = start;
    work.ns = ns;
    work.device = device;
    return work;
}

static void trace_records(const struct work *works, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trace_record(&works[i]);
}

#define PLAY(form, ...)                                                                            \
    do {                                                                                           \
        TRACE_LAUNCH(form, works->function.name, __VA_ARGS__);                                     \
        trace_records(works, count);                                                               \
        SUCCEED();                                                                                 \
    } while (0)

static void play(const char *what, const struct work *works, size_t count)
{
    if (strcmp(what, "launch") == 0)
        PLAY(cuLaunchKernel, NULL);
    else if (strcmp(what, "launch_ex") == 0)
        PLAY(cuLaunchKernelEx, NULL);
    else if (strcmp(what, "copy") == 0)
        PLAY(cuMemcpyAsync, works->target, works->source, works->bytes, NULL);
    else if (strcmp(what, "fill") == 0)
        PLAY(cuMemsetD8Async, memories[2], 0, works->bytes, NULL);
    else if (strcmp(what, "graph") == 0)
        PLAY(cuGraphLaunch, NULL);
    else
        trace_records(works, count);
}

int main(void)
{
    CUcontext context;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    memories[0] = (uintptr_t)&context;
    cuMemAllocHost((void **)&memories[1], 1);
    cuMemAlloc(&memories[2], 1);
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        char *rest = line;
        const char *what = strsep(&rest, " ");
        uint32_t id = (uint32_t)next_number(&rest);
        size_t count = next_number(&rest);
        now_ns = (int64_t)next_number(&rest);
        struct work works[MAX_RECORDS] = {0};
        if (count > MAX_RECORDS)
            abort();
        for (size_t i = 0; i < count; i++)
            works[i] = read_record(id);
        standin_choose_id(id);
        play(what, works, count);
    }
    lead_ns = now_ns - real_ns(CLOCK_MONOTONIC);
    return 0;
}
