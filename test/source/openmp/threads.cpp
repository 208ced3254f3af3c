// Threads that the program creates itself, all before its first GPU call or one after another.
#include "test/support/programs/operation.h"

#include <future>
#include <pthread.h>
#include <thread>

// Wheels and conda's packages are linked against a C library that has only this version.
#if defined(__x86_64__)
__asm__(".symver pthread_create, pthread_create@GLIBC_2.2.5");
#elif defined(__aarch64__)
__asm__(".symver pthread_create, pthread_create@GLIBC_2.17");
#endif

FRAME static void *worker(void *)
{
    operation();
    KEEP_FRAME();
    return nullptr;
}

FRAME static void start_early()
{
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, nullptr); // early
    pthread_join(thread, nullptr);
}

// Its thread takes over the slot of the one before, and has the same stack.
FRAME static void start_late()
{
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, &thread); // late
    pthread_join(thread, nullptr);
}

FRAME static void upload()
{
    operation();
    KEEP_FRAME();
}

FRAME static void download()
{
    operation();
    operation();
    KEEP_FRAME();
}

static std::promise<void (*)()> job;

FRAME static void serve()
{
    job.get_future().get()();
    KEEP_FRAME();
}

FRAME static std::thread start_pool()
{
    return std::thread(serve); // pool
}

int main()
{
    start_early();
    start_late();
    std::thread pool = start_pool();
    job.set_value(upload);
    pool.join();
    std::async(std::launch::async, download).get(); // async
    operation();
}
