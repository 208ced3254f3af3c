/* Preloaded, it gives every process the same pid and clocks, as containers can have. */
#include <time.h>
#include <unistd.h>

pid_t getpid(void)
{
    return 1;
}

time_t time(time_t *now)
{
    return now ? (*now = 1000) : 1000;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){.tv_sec = 1000};
    return 0;
}
