/*
 * Does what each word says, and leaves the words after `--` alone.
 * usage: steps [launch NAME | range NAME | mark NAME | metric NAME | least NAME | pause | die]...
 */
#include "test/support/programs/workload_device.h"

#include <gpucct/gpucct.h>

#include <signal.h>
#include <string.h>

static int define(const char *name, uint32_t combine)
{
    return gpucct_metric_define(
        &(gpucct_metric_t){sizeof(gpucct_metric_t), name, name, GPUCCT_COUNT, combine});
}

int main(int argc, char **argv)
{
    open_device();
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *word = argv[i];
        if (strcmp(word, "launch") == 0)
            launch(argv[++i]);
        else if (strcmp(word, "range") == 0)
            PUSH_RANGE(argv[++i]);
        else if (strcmp(word, "mark") == 0)
            nvtxMarkA(argv[++i]);
        else if (strcmp(word, "metric") == 0)
            gpucct_metric_add(gpucct_context(), define(argv[++i], GPUCCT_SUM), 1);
        else if (strcmp(word, "least") == 0)
            define(argv[++i], GPUCCT_MIN);
        else if (strcmp(word, "pause") == 0)
            gpucct_pause();
        else
            raise(SIGKILL);
    }
    return EXIT_SUCCESS;
}
