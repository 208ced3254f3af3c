/* Preloaded, it gives every process the same pid and clocks, as containers can have. */
#include <time.h>
#include <unistd.h>

pid_t getpid(void)
{
    return 1;
}

time_t time(time_t *timer)
{
    return timer ? (*timer = 1000) : 1000;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    (void)clock_id;
    *tp = (struct timespec){.tv_sec = 1000};
    return 0;
}
