/* Launches while it does to its process what a profiler may not expect. */
#include "test/support/programs/gpu_scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <ucontext.h>

enum {
    LAUNCHERS = 2,
    LAUNCHES_PER_WAIT = 32,
    SMALL_STACK = 64 * 1024,
    REUSED_DESCRIPTORS = 64,
    HUNG_AFTER_SECONDS = 60,
};

typedef void entry_function(void);

static pthread_t launchers[LAUNCHERS];
static _Atomic bool stopping;
static sem_t under_way;

FRAME static void launch(void)
{
    gpu_launch();
    KEEP_FRAME();
}

static void *launch_once(void *unused)
{
    gpu_launch();
    return unused;
}

static entry_function *entry_of(void *library)
{
    EXPECT(library);
    return (entry_function *)dlsym(library, "plugin_entry");
}

static void call_plugin(void)
{
    entry_of(dlopen(*words++, RTLD_NOW))();
    KEEP_FRAME();
}

static void *launcher(void *entry)
{
    for (unsigned round = 0; round == 0 || !stopping; round++) {
        for (int i = 0; i < LAUNCHES_PER_WAIT; i++)
            ((entry_function *)entry)();
        gpu_wait();
        if (round == 0)
            sem_post(&under_way);
    }
    return NULL;
}

/* They launch through a plug-in, because such paths make gpucct ask the loader each time. */
static void start_launchers(void)
{
    entry_function *entry = entry_of(dlopen(*words++, RTLD_NOW));
    for (int i = 0; i < LAUNCHERS; i++)
        launchers[i] = start_thread(launcher, (void *)entry);
    for (int i = 0; i < LAUNCHERS; i++)
        sem_wait(&under_way);
}

static void stop_launchers(void)
{
    stopping = true;
    for (int i = 0; i < LAUNCHERS; i++)
        pthread_join(launchers[i], NULL);
}

static int (*early_dlclose)(void *);

static void keep_dlclose(void)
{
    early_dlclose = dlclose;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = keep_dlclose;

/* Loads two plug-ins in turn, and fails unless one took the other's address. */
static void swap_plugins(void)
{
    /* As a library's constructor finds it, which runs before gpucct's. */
    int (*close_plugin)(void *) = getenv("CLOSE_UNSEEN") ? early_dlclose : dlclose;
    long loads = take_number();
    entry_function *previous = NULL;
    bool reused = false;
    for (long i = 0; i < loads; i++) {
        void *library = dlopen(words[i % 2], RTLD_NOW);
        entry_function *entry = entry_of(library);
        entry();
        reused |= entry == previous;
        previous = entry;
        close_plugin(library);
    }
    words += 2;
    EXPECT(reused);
}

static pid_t start_child(void (*function)(void))
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(HUNG_AFTER_SECONDS);
        function();
        exit(EXIT_SUCCESS);
    }
    return child;
}

static void await_child(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void load_and_ping(void)
{
    EXPECT(dlopen(*words, RTLD_NOW));
    gpu_ping();
    KEEP_FRAME();
}

static void fork_loading_children(void)
{
    for (long left = take_number(); left > 0; left--)
        await_child(start_child(load_and_ping));
    words++;
}

static void stay_idle(void)
{
    puts("idle child");
}

static void fork_idle_children(void)
{
    await_child(start_child(stay_idle));
    EXPECT(system("echo idle command") == 0);
}

static void launch_and_wait(void)
{
    launch();
    gpu_wait();
}

static void fork_launching_child(void)
{
    await_child(start_child(launch_and_wait));
}

static int stay_in_loader(struct dl_phdr_info *module, size_t size, void *may_leave)
{
    (void)module, (void)size;
    sem_post(&under_way);
    sem_wait(may_leave);
    return 1;
}

static void *enter_loader(void *may_leave)
{
    dl_iterate_phdr(stay_in_loader, may_leave);
    return NULL;
}

/* The child inherits the loader's lock, held by a thread that it does not have. */
static void fork_beside_loader_for(void (*work)(void))
{
    sem_t may_leave;
    sem_init(&may_leave, 0, 0);
    pthread_t thread = start_thread(enter_loader, &may_leave);
    sem_wait(&under_way);
    pid_t child = start_child(work);
    sem_post(&may_leave);
    pthread_join(thread, NULL);
    await_child(child);
}

static void fork_beside_loader(void)
{
    fork_beside_loader_for(gpu_ping);
}

static void *do_nothing(void *nothing)
{
    return nothing;
}

static void run_idle_thread(void)
{
    pthread_join(start_thread(do_nothing, NULL), NULL);
}

static void thread_beside_loader(void)
{
    fork_beside_loader_for(run_idle_thread);
}

static jmp_buf landing;

FRAME static void jump_from(int depth)
{
    if (depth > 0)
        jump_from(depth - 1);
    gpu_launch();
    if (depth == 0)
        longjmp(landing, 1);
}

static void jump(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (setjmp(landing) == 0)
            jump_from(1);
        gpu_launch();
    }
}

static void on_signal(int number)
{
    (void)number;
    /* The signal is raised, not sent, so this call is safe. */
    gpu_launch(); /* NOLINT(bugprone-signal-handler) */
    KEEP_FRAME();
}

/* Only libunwind can walk this stack. */
static void launch_in_handler(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    KEEP_FRAME();
}

static void *use_small_stack(void *unused)
{
    gpu_launch();
    launch_in_handler();
    gpu_wait();
    return unused;
}

static void small_stack(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    EXPECT(pthread_create(&thread, &attributes, use_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static ucontext_t scheduler;
static ucontext_t coroutines[2];
static ucontext_t *running;

static void coroutine(void)
{
    for (;;) {
        gpu_launch();
        swapcontext(running, &scheduler);
    }
}

static void *resume_coroutines(void *unused)
{
    for (running = coroutines; running < coroutines + 2; running++)
        swapcontext(&scheduler, running);
    return unused;
}

/* Each runs on the main thread, on another, and on the main thread again. */
static void switch_stacks(void)
{
    static char stacks[2][SMALL_STACK];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = SMALL_STACK};
        makecontext(&coroutines[i], coroutine, 0);
    }
    resume_coroutines(NULL);
    pthread_join(start_thread(resume_coroutines, NULL), NULL);
    resume_coroutines(NULL);
}

/* Gives every number to one file, as a daemon might. Whoever reads or writes moves its offset. */
static void reuse_descriptors(void)
{
    fflush(stdout);
    for (int number = 0; number < REUSED_DESCRIPTORS; number++)
        close(number);
    EXPECT(open(*words++, O_RDWR) == 0);
    for (int number = 1; number < REUSED_DESCRIPTORS; number++)
        EXPECT(dup(0) == number);
}

static void check_descriptors(void)
{
    for (int number = 0; number < REUSED_DESCRIPTORS; number++)
        EXPECT(lseek(number, 0, SEEK_CUR) == 0);
}

static void change_directory(void)
{
    EXPECT(chdir("/") == 0);
}

/* Enough paths to make the profile grow, each met for a first and a second time. */
static void launch_on_many_paths(void)
{
    for (unsigned path = 0; path < 512; path++)
        launch_on_path(path, 8);
}

static void keep_errno(void)
{
    static entry_function *const calls[] = {gpu_launch, launch_in_handler, launch_on_many_paths,
                                            gpu_wait};
    gpu_open();
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        errno = EDOM;
        calls[i]();
        EXPECT(errno == EDOM);
    }
}

static void short_threads(void)
{
    for (long left = take_number(); left > 0; left--)
        pthread_join(start_thread(launch_once, NULL), NULL);
    gpu_wait();
}

static void *launch_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    gpu_launch();
    puts("launched");
    pthread_testcancel();
    return unused;
}

static void cancel_thread(void)
{
    void *result;
    pthread_join(start_thread(launch_while_cancelled, NULL), &result);
    EXPECT(result == PTHREAD_CANCELED);
}

static void print_lines(const char *path, const char *prefix)
{
    char line[256];
    FILE *file = fopen(path, "r");
    EXPECT(file);
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            fputs(line, stdout);
    }
    fclose(file);
}

static void print_memory(void)
{
    print_lines("/proc/self/status", "RssAnon");
}

static void print_signals(void)
{
    print_lines("/proc/self/status", "SigBlk");
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d%d ", action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN);
    }
}

static void print_allocator(void)
{
    Dl_info owner;
    EXPECT(dladdr((void *)malloc, &owner));
    puts(basename(owner.dli_fname));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(gpu_open),
        SCENARIO(gpu_wait),
        SCENARIO(launch),
        SCENARIO(call_plugin),
        SCENARIO(start_launchers),
        SCENARIO(stop_launchers),
        SCENARIO(swap_plugins),
        SCENARIO(fork_loading_children),
        SCENARIO(fork_idle_children),
        SCENARIO(fork_launching_child),
        SCENARIO(fork_beside_loader),
        SCENARIO(thread_beside_loader),
        SCENARIO(jump),
        SCENARIO(launch_in_handler),
        SCENARIO(small_stack),
        SCENARIO(switch_stacks),
        SCENARIO(reuse_descriptors),
        SCENARIO(check_descriptors),
        SCENARIO(change_directory),
        SCENARIO(launch_on_many_paths),
        SCENARIO(keep_errno),
        SCENARIO(short_threads),
        SCENARIO(cancel_thread),
        SCENARIO(print_memory),
        SCENARIO(print_signals),
        SCENARIO(print_allocator),
        {0},
    };
    (void)argc;
    int first_errno = errno;
    printf("errno %d, dlerror %d\n", first_errno, dlerror() != NULL);
    alarm(HUNG_AFTER_SECONDS);
    sem_init(&under_way, 0, 0);
    RUN_SCENARIOS(scenarios, argv);
    return EXIT_SUCCESS;
}
