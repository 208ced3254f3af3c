/* Launches, and ends in each way that a process can. Its output is buffered unless it says so. */
#include "scenario.h"

#include <semaphore.h>
#include <signal.h>

enum {
    LAUNCHES = 10,
    PATH_LEVELS = 16,
    LAUNCHES_PER_WAIT = 32,
};

static sem_t under_way;

static void work(void)
{
    for (int i = 0; i < LAUNCHES; i++)
        gpu_launch();
    gpu_wait();
    puts("worked");
}

static void flush(void)
{
    fflush(stdout);
}

/* Nearly every launch is on a new path, so the profile keeps growing. */
static void *keep_launching(void *unused)
{
    for (unsigned launch = 1;; launch++) {
        launch_on_path(launch, PATH_LEVELS);
        if (launch % LAUNCHES_PER_WAIT == 0)
            gpu_wait();
        if (launch == LAUNCHES_PER_WAIT)
            sem_post(&under_way);
    }
    return unused;
}

static void launch_for_ever(void)
{
    keep_launching(NULL);
}

static void launch_beside(void)
{
    start_thread(keep_launching, NULL);
}

static void *exit_when_under_way(void *unused)
{
    (void)unused;
    sem_wait(&under_way);
    exit(3);
}

static void exit_from_thread(void)
{
    start_thread(exit_when_under_way, NULL);
}

static void exit_at_once(void)
{
    _exit(4);
}

static void exit_quickly(void)
{
    quick_exit(5);
}

static void exit_with_cancellation_pending(void)
{
    fflush(stdout);
    pthread_cancel(pthread_self());
    exit(3);
}

static void *work_after(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    work();
    exit(3);
}

static void end_main_thread(void)
{
    static pthread_t self;
    self = pthread_self();
    start_thread(work_after, &self);
    pthread_exit(NULL);
}

static void crash(void)
{
    static int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

/* The next word is the program, and the rest are its own. */
static void exec(void)
{
    execv(words[0], words);
}

/* As a terminal does, and to whichever thread will take it. */
static void signal_group(void)
{
    kill(0, (int)take_number());
}

static void hang(void)
{
    for (;;)
        pause();
}

static void exit_in_handler(int number)
{
    /* Not safe, but what many programs do. */
    exit(number); /* NOLINT(bugprone-signal-handler) */
}

static void reraise_in_handler(int number)
{
    EXPECT(write(STDOUT_FILENO, "caught\n", 7) == 7); /* NOLINT(bugprone-signal-handler) */
    signal(number, SIG_DFL);
    raise(number);
}

static sem_t caught;

static void note_in_handler(int number)
{
    (void)number;
    sem_post(&caught); /* NOLINT(bugprone-signal-handler) */
}

static void handle(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
}

static void handle_by_exit(void)
{
    handle(exit_in_handler);
}

static void handle_by_reraising(void)
{
    handle(reraise_in_handler);
}

static void handle_by_noting(void)
{
    handle(note_in_handler);
}

static void await_note(void)
{
    while (sem_wait(&caught) != 0)
        continue;
}

/* A thread that has not blocked the signal would take it, and end the process. */
static void take_blocked_signal(void)
{
    sigset_t set;
    int number;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    EXPECT(sigwait(&set, &number) == 0);
}

static void in_exit_handler(void)
{
    work();
    KEEP_FRAME();
}

static void in_library_destructor(void)
{
    work();
    KEEP_FRAME();
}

static void work_at_exit(void)
{
    atexit(in_exit_handler);
}

static void work_at_unload(void)
{
    gpu_at_unload(in_library_destructor);
}

static void split(void)
{
    EXPECT(fork() >= 0);
}

static void say_ready(void)
{
    EXPECT(write(STDOUT_FILENO, "r", 1) == 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(gpu_open),
        SCENARIO(work),
        SCENARIO(flush),
        SCENARIO(launch_for_ever),
        SCENARIO(launch_beside),
        SCENARIO(exit_from_thread),
        SCENARIO(exit_at_once),
        SCENARIO(exit_quickly),
        SCENARIO(exit_with_cancellation_pending),
        SCENARIO(end_main_thread),
        SCENARIO(abort),
        SCENARIO(crash),
        SCENARIO(exec),
        SCENARIO(signal_group),
        SCENARIO(hang),
        SCENARIO(handle_by_exit),
        SCENARIO(handle_by_reraising),
        SCENARIO(handle_by_noting),
        SCENARIO(await_note),
        SCENARIO(take_blocked_signal),
        SCENARIO(work_at_exit),
        SCENARIO(work_at_unload),
        SCENARIO(split),
        SCENARIO(say_ready),
        {0},
    };
    (void)argc;
    sem_init(&under_way, 0, 0);
    sem_init(&caught, 0, 0);
    RUN_SCENARIOS(scenarios, argv);
    return 7;
}
