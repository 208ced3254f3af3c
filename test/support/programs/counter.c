/*
 * Uses no GPU, so that a test can afford many runs. usage: counter N [kill|wait]; with 0 it records
 * nothing. `counter processes DIR` prints how many processes the client API finds there.
 */
#include <gpucct/gpucct.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_processes(const char *directory)
{
    gpucct_open_options_t options = {.size = sizeof options};
    for (gpucct_profile_t *profile; gpucct_open(directory, &options, &profile) == 0;
         options.process++)
        gpucct_close(profile);
    return options.process;
}

int main(int argc, char **argv)
{
    const char *ending = argc > 2 ? argv[2] : "";
    gpucct_metric_t metric = {.size = sizeof metric, .name = "counted"};
    long count = strtol(argv[1], NULL, 10);
    if (strcmp(argv[1], "processes") == 0)
        printf("%zu\n", count_processes(argv[2]));
    if (count > 0)
        gpucct_metric_add(gpucct_context(), gpucct_metric_define(&metric), count);
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "wait") == 0) {
        puts("waiting");
        fflush(stdout);
        getchar();
    }
    return 0;
}
