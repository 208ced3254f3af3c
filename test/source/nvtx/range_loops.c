/*
 * range_loops HOW STEPS FORMAT...: a loop that names ranges by its step, as the formats say, and
 * then the orderly ranges of a later phase. It prints its peak memory in kilobytes.
 */
#include "test/support/programs/operation.h"

#include <nvtx3/nvToolsExt.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    THREADS = 16,
    LAYERS = 48,
};

static int steps;
static char **formats;
static int format_count;

/* A format has the step, the step modulo 12, a word that spells the step, and a hash of it. */
static const char *name_with(const char *format, int step)
{
    static _Thread_local char name[256];
    char word[8] = "";
    for (int i = 0, rest = step; i < 6; i++, rest /= 10)
        word[i] = (char)('q' + rest % 10);
    snprintf(name, sizeof name, format, step, step % 12, word, (unsigned)step * 0x9E3779B1U);
    return name;
}

static const char *name_of(int step)
{
    return name_with(formats[step % format_count], step);
}

static nvtxEventAttributes_t event(const char *name)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = name};
}

static void push_registered(const char *name)
{
    nvtxEventAttributes_t attributes = event(NULL);
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(NULL, name);
    nvtxRangePushEx(&attributes);
}

static void inside(const char *name)
{
    nvtxRangePushA(name);
    operation();
    nvtxRangePop();
}

static void in_domain(const char *domain, const char *name)
{
    nvtxDomainHandle_t handle = nvtxDomainCreateA(domain);
    nvtxEventAttributes_t attributes = event(name);
    nvtxDomainRangePushEx(handle, &attributes);
    operation();
    nvtxDomainRangePop(handle);
}

static void *unpopped(void *unused)
{
    for (int i = 0; i < steps; i++) {
        nvtxRangePushA(name_of(i));
        operation();
    }
    return unused;
}

static void on_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, unpopped, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* All are open at once, and then all end, oldest first. */
static void started(int ends)
{
    nvtxRangeId_t *ids = ends ? calloc((size_t)steps, sizeof *ids) : NULL;
    nvtxRangeId_t outer = nvtxRangeStartA("outer");
    for (int i = 0; i < steps; i++) {
        nvtxRangeId_t id = nvtxRangeStartA(name_of(i));
        if (ends)
            ids[i] = id;
        operation();
    }
    nvtxRangeEnd(outer);
    for (int i = 0; ends && i < steps; i++) {
        if (i == steps / 2)
            inside("half");
        nvtxRangeEnd(ids[i]);
    }
    free(ids);
}

static void layers(int unpopped_layer)
{
    for (int i = 0; i < LAYERS; i++) {
        nvtxRangePushA(name_with("layer %d", i));
        operation();
        if (i != unpopped_layer)
            nvtxRangePop();
    }
}

static void one_step(const char *how, int step)
{
    if (strcmp(how, "closed") == 0) {
        inside(name_of(step));
    } else if (strcmp(how, "marks") == 0) {
        nvtxMarkA(name_of(step));
    } else if (strcmp(how, "domains") == 0) {
        in_domain(name_of(step), "work");
    } else if (strcmp(how, "registered") == 0) {
        push_registered(name_of(step));
        operation();
        nvtxRangePop();
    } else if (strcmp(how, "nested") == 0) {
        nvtxRangePushA(name_with(formats[0], step / 1000));
        inside(name_with(formats[1], step % 1000));
        nvtxRangePop();
    } else if (strcmp(how, "layers") == 0) {
        nvtxRangePushA(name_with(formats[0], step / 100));
        nvtxRangePushA(name_with(formats[1], step % 100));
        layers(-1);
        nvtxRangePop();
        nvtxRangePop();
    } else if (strcmp(how, "open layer") == 0) {
        layers(3);
    } else if (strcmp(how, "seldom open") == 0) {
        nvtxRangePushA(name_of(step));
        operation();
        if (step % 100 != 0)
            nvtxRangePop();
    }
}

static void later(void)
{
    push_registered("validate");
    for (int i = 1; i <= 12; i++)
        inside(name_with("layer %d", i));
    in_domain("io", "save");
    nvtxMarkA("done");
    nvtxRangePop();
}

int main(int argc, char **argv)
{
    const char *how = argv[1];
    steps = atoi(argv[2]);
    formats = argv + 3;
    format_count = argc - 3;
    operation();
    if (strcmp(how, "unpopped") == 0)
        unpopped(NULL);
    if (strcmp(how, "threads") == 0)
        on_threads();
    if (strcmp(how, "unended") == 0 || strcmp(how, "ended") == 0)
        started(strcmp(how, "ended") == 0);
    for (int i = 0; i < steps; i++)
        one_step(how, i);
    later();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
