/* Uses no GPU, but a metric: in a forked child, and in a destructor that follows gpucct's own. */
#include <gpucct/gpucct.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef AS_LIBRARY
void (*when_unloaded)(void);

__attribute__((destructor)) static void unload(void)
{
    when_unloaded();
}
#else
extern void (*when_unloaded)(void);

static void count(void)
{
    gpucct_metric_t metric = {.size = sizeof metric, .name = "counted"};
    gpucct_metric_add(gpucct_context(), gpucct_metric_define(&metric), 1);
}

int main(void)
{
    when_unloaded = count;
    count();
    if (fork() == 0)
        exit(EXIT_SUCCESS);
    wait(NULL);
    count();
    pthread_exit(NULL);
}
#endif
