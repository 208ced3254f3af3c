/* Launches from where C++ and OpenMP take control: unwinding, destructors, teams and coroutines. */
#include "test/support/programs/gpu_scenario.h"

#include <coroutine>

struct guard {
    FRAME ~guard()
    {
        gpu_launch();
        gpu_wait();
        puts("destroyed");
    }
};

FRAME static void thrower()
{
    guard held;
    gpu_launch();
    throw 42;
}

static void exceptions()
{
    for (int i = 0; i < 3; i++) {
        try {
            thrower();
        } catch (int value) {
            gpu_launch();
            printf("caught %d\n", value);
        }
    }
}

static void *exiting_thread(void *)
{
    guard held;
    gpu_launch();
    pthread_exit(nullptr);
}

static void exit_thread()
{
    pthread_join(start_thread(exiting_thread, nullptr), nullptr);
}

/* These run as the thread ends, the second after gpucct has taken the thread's slot back. */
static void *thread_with_data(void *)
{
    thread_local guard held;
    pthread_key_t key;
    gpu_launch();
    pthread_key_create(&key, [](void *) { guard late; });
    pthread_setspecific(key, &held);
    return nullptr;
}

static void thread_destructors()
{
    pthread_join(start_thread(thread_with_data, nullptr), nullptr);
}

static void static_destructor()
{
    static guard held;
}

static void team()
{
#pragma omp parallel for num_threads(4) schedule(static)
    for (int i = 0; i < 100; i++) {
        gpu_launch();
        KEEP_FRAME();
    }
}

struct task {
    struct promise_type {
        task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

static task two_steps()
{
    gpu_launch();
    co_await std::suspend_always{};
    gpu_launch();
}

static void *resumer(void *started)
{
    static_cast<task *>(started)->handle.resume();
    return started;
}

static void coroutines()
{
    task started = two_steps();
    started.handle.resume();
    pthread_join(start_thread(resumer, &started), nullptr);
}

int main(int, char **argv)
{
    static const scenario scenarios[] = {
        SCENARIO(gpu_open),          SCENARIO(gpu_launch),
        SCENARIO(gpu_wait),          SCENARIO(exceptions),
        SCENARIO(exit_thread),       SCENARIO(thread_destructors),
        SCENARIO(static_destructor), SCENARIO(team),
        SCENARIO(coroutines),        {},
    };
    RUN_SCENARIOS(scenarios, argv);
}
