/* Makes and runs the mock's nodes. The tests look at the functions whose names have a capital. */
#include "test/source/pytorch/mock_torch.h"
#include "test/support/programs/gpu.h"
#include "test/support/programs/scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static mock_node *node;
static mock_node *inner;

static void GradA()
{
    gpu_ping();
}

static void GradB()
{
    gpu_ping();
}

static mock_node *ForwardA(void (*backward)() = GradA)
{
    return make_node(backward);
}

static mock_node *ForwardB(void (*backward)() = GradB)
{
    return make_numbered_node(backward, next_sequence_nr());
}

static void Run(mock_node *node)
{
    run_node(node);
}

/* It lies deeper on the stack than any node, so that a handover that was left would cut it. */
static void Afterwards(int depth = 50)
{
    depth ? Afterwards(depth - 1) : gpu_ping();
}

static pthread_t start(void (*function)())
{
    pthread_t thread;
    auto call = [](void *function) -> void * { return ((void (*)())function)(), nullptr; };
    EXPECT(pthread_create(&thread, nullptr, call, (void *)function) == 0);
    return thread;
}

static void in_thread(void (*function)())
{
    pthread_join(start(function), nullptr);
}

static void call_api(const char *name)
{
    EXPECT(((int (*)())dlsym(RTLD_DEFAULT, name))() == 0);
}

static void make_many(int count)
{
    while (count--)
        next_sequence_nr();
}

static void plain()
{
    node = ForwardA();
    Run(node);
    Run(ForwardB());
    in_thread([] { Run(node); });
    Afterwards();
}

static void exited_threads()
{
    in_thread([] { node = ForwardA(); });
    in_thread([] { inner = ForwardB(); });
    Run(node);
    Run(inner);
}

static void racing_threads()
{
    static auto train = [](mock_node *(*forward)(void (*)()), void (*backward)()) {
        for (int step = 0; step < 2000; step++) {
            mock_node *own = forward(backward);
            make_many(20);
            Run(own);
        }
    };
    pthread_t threads[] = {start([] { train(ForwardA, GradA); }),
                           start([] { train(ForwardB, GradB); })};
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

static void Nest()
{
    Run(inner);
    Run(ForwardB());
    Run(make_numbered_node(GradB, UINT64_MAX));
    GradA();
}

static void nested()
{
    inner = ForwardB();
    Run(ForwardA(Nest));
}

static void Descend()
{
    static int depth;
    if (++depth < 70)
        Run(node);
    GradA();
}

static void very_deep()
{
    node = ForwardA(Descend);
    Run(node);
    Afterwards();
}

static void Catch()
{
    try {
        Run(inner);
        EXPECT(false);
    } catch (int number) {
        EXPECT(number == 7);
    }
    Afterwards();
}

static void exceptions()
{
    inner = ForwardB([] { throw 7; });
    Catch();
    Run(ForwardA(Catch));
    Afterwards();
}

static void thread_exit()
{
    node = ForwardA([] { pthread_exit(nullptr); });
    in_thread([] {
        struct Guard {
            ~Guard()
            {
                Afterwards();
            }
        } guard;
        Run(node);
    });
}

static void Fork()
{
    if (fork() == 0)
        GradB();
    else
        GradA();
}

static void forked()
{
    int status = -1;
    pid_t parent = getpid();
    inner = ForwardB(Fork);
    node = ForwardA([] { Run(inner); });
    Run(node);
    if (getpid() != parent) {
        Afterwards();
        Run(ForwardB());
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

static void paused()
{
    node = ForwardA();
    call_api("gpucct_pause");
    inner = ForwardB();
    call_api("gpucct_resume");
    Run(node);
    Run(inner);
}

static void killed()
{
    gpu_launch();
    raise(SIGKILL);
}

static long resident_kb()
{
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void many_nodes()
{
    node = ForwardA();
    make_many(327679);
    Run(node);
    long before = resident_kb();
    /* One of these takes its place. */
    make_many(1);
    Run(node);
    make_many(1000000);
    Run(ForwardB());
    printf("%ld\n", resident_kb() - before);
}

static const scenario scenarios[] = {
    SCENARIO(plain),     SCENARIO(exited_threads), SCENARIO(racing_threads), SCENARIO(nested),
    SCENARIO(very_deep), SCENARIO(exceptions),     SCENARIO(thread_exit),    SCENARIO(forked),
    SCENARIO(paused),    SCENARIO(many_nodes),     SCENARIO(killed),         {nullptr, nullptr}};

/* Without a scenario it makes no GPU call. */
int main(int count, char **words)
{
    Run(ForwardA([] {}));
    if (count > 1) {
        gpu_open();
        gpu_wait();
        find_scenario(scenarios, words[1])->run();
    }
}
