/* Launches, and ends in each way that a process can. Its output is buffered unless it says so. */
#include "test/support/programs/gpu_scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>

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

static void exit_as_in_iso_c(void)
{
    _Exit(4);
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
    /* Longer than gpucct takes to notice that only its own threads are left. */
    usleep((useconds_t)take_number() * 1000);
    work();
    if (*words)
        exit((int)take_number());
    return NULL;
}

static void exit_thread(void)
{
    pthread_exit(NULL);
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

/* Takes a file that cannot be run, and the error for it. */
static void fail_to_exec(void)
{
    const char *file = *words++;
    EXPECT(execlp(file, file, NULL) == -1 && errno == take_number());
}

static void vfork_children(void)
{
    for (int execs = 0; execs < 2; execs++) {
        int status;
        /* NOLINTBEGIN(*vfork,*.Vfork) */
        if (vfork() == 0) {
            if (execs)
                execlp("true", "true", NULL);
            _exit(1);
        }
        /* NOLINTEND(*vfork,*.Vfork) */
        EXPECT(wait(&status) > 0 && WEXITSTATUS(status) == !execs);
    }
}

static void launch(void)
{
    gpu_launch();
}

static void raise_signal(void)
{
    raise((int)take_number());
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

static void exec_in_handler(int number)
{
    (void)number;
    execl("/bin/sh", "sh", "-c", "exit 6", NULL);
}

static void raise_in_handler(int number)
{
    EXPECT(write(STDOUT_FILENO, "caught\n", 7) == 7); /* NOLINT(bugprone-signal-handler) */
    raise(number);
}

static void reraise_in_handler(int number)
{
    signal(number, SIG_DFL);
    raise_in_handler(number);
}

static pid_t sender;

static void have_child_send_termination(int number)
{
    (void)number;
    sender = fork();
    if (sender == 0)
        _exit(kill(getppid(), SIGTERM));
    waitpid(sender, NULL, 0);
}

/* The stand-in raises SIGINT under CUPTI's lock, and SIGTERM comes as that handler returns. */
static void terminate_when_interrupted(void)
{
    struct sigaction action = {.sa_handler = have_child_send_termination};
    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGINT, &action, NULL);
}

static void exit_if_from_child(int number, siginfo_t *info, void *context)
{
    (void)context;
    exit(info->si_code == SI_USER && info->si_pid == sender ? number : EXIT_FAILURE);
}

static void handle_with_details(void)
{
    int flags = SA_SIGINFO | (int)take_number();
    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = exit_if_from_child, .sa_flags = flags},
              NULL);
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

static void handle_by_exit_at_once(void)
{
    handle(_exit);
}

static void handle_by_exec(void)
{
    handle(exec_in_handler);
}

static void handle_once(void)
{
    sysv_signal(SIGTERM, raise_in_handler);
}

static void ignore(void)
{
    handle(SIG_IGN);
}

static void print_action(int number)
{
    struct sigaction action;
    EXPECT(sigaction(number, NULL, &action) == 0);
    printf("%d %d %x %d\n", action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN,
           (unsigned)action.sa_flags, sigismember(&action.sa_mask, SIGUSR1));
}

/* As a library does that handles a signal for a while. */
static void borrow_signals(void)
{
    struct sigaction before;
    print_action(SIGTERM);
    EXPECT(sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_in_handler}, &before) == 0);
    print_action(SIGTERM);
    /* It is deprecated, and still in use. */
    EXPECT(((int (*)(int, int))dlsym(RTLD_DEFAULT, "siginterrupt"))(SIGTERM, 0) == 0);
    print_action(SIGTERM);
    EXPECT(before.sa_handler == SIG_DFL && sigaction(SIGTERM, &before, NULL) == 0);
    print_action(SIGTERM);
    EXPECT(signal(SIGHUP, SIG_IGN) == SIG_DFL && signal(SIGHUP, SIG_DFL) == SIG_IGN);
    print_action(SIGHUP);
    EXPECT(sysv_signal(SIGHUP, SIG_DFL) == SIG_DFL);
    print_action(SIGHUP);
    EXPECT(signal(SIGKILL, SIG_DFL) == SIG_ERR && errno == EINVAL);
    fflush(stdout);
}

static void mask_termination(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(how, &set, NULL);
}

static void block(void)
{
    mask_termination(SIG_BLOCK);
}

static void unblock(void)
{
    mask_termination(SIG_UNBLOCK);
}

/* The signal goes to the main thread, and this one tries to end the process first. */
static void *exit_after_signal(void *unused)
{
    (void)unused;
    kill(getpid(), SIGTERM);
    _exit(4);
}

static void signal_and_exit_from_thread(void)
{
    start_thread(exit_after_signal, NULL);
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

static void work_at_quick_exit(void)
{
    at_quick_exit(in_exit_handler);
}

static void exit_at_once_at_exit(void)
{
    atexit(exit_at_once);
}

static void become_daemon(void)
{
    EXPECT(daemon(1, 1) == 0);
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
        SCENARIO(become_daemon),
        SCENARIO(exit_as_in_iso_c),
        SCENARIO(exit_thread),
        SCENARIO(fail_to_exec),
        SCENARIO(vfork_children),
        SCENARIO(launch),
        SCENARIO(raise_signal),
        SCENARIO(handle_by_exit_at_once),
        SCENARIO(handle_by_exec),
        SCENARIO(terminate_when_interrupted),
        SCENARIO(handle_with_details),
        SCENARIO(handle_once),
        SCENARIO(ignore),
        SCENARIO(borrow_signals),
        SCENARIO(block),
        SCENARIO(unblock),
        SCENARIO(signal_and_exit_from_thread),
        SCENARIO(work_at_quick_exit),
        SCENARIO(exit_at_once_at_exit),
        {0},
    };
    (void)argc;
    sem_init(&under_way, 0, 0);
    sem_init(&caught, 0, 0);
    RUN_SCENARIOS(scenarios, argv);
    return 7;
}
