/* Operations below functions that end in a jump when optimized. Also compiles as C++. */
#include "test/support/programs/opencl_setup.h"
#include "test/support/programs/operation.h"

#ifdef __cplusplus
extern "C" {
#endif
cl_int library_finish(cl_command_queue on);
void library_wrapper(cl_command_queue on);
#ifdef __cplusplus
}
#endif

/* Keeps the compiler from choosing a branch, or from merging functions that are alike. */
static volatile int state;

FRAME static cl_int finish(void)
{
    return clFinish(queue);
}

FRAME static void inner(void)
{
    clFinish(queue);
    finish();
}

FRAME void middle(void)
{
    inner(); /* calls inner */
}

static inline __attribute__((always_inline)) void inlined(void)
{
    middle(); /* calls middle */
}

FRAME static void wrapper(void)
{
    inlined(); /* calls inlined */
}

FRAME static void work(void)
{
    clFinish(queue);
    KEEP_FRAME();
}

FRAME static void idle(void)
{
    state = 1;
}

FRAME static void left(void)
{
    state = 2;
    work();
}

FRAME static void right(void)
{
    state = 3;
    work();
}

FRAME static void one_way(void)
{
    state < 0 ? idle() : left();
}

FRAME static void two_ways(void)
{
    state < 0 ? left() : right();
}

static void (*volatile pointer)(void) = right;

FRAME static void indirect(void)
{
    state < 0 ? left() : pointer();
}

static void pong(void);

FRAME static void ping(void)
{
    state == 4 ? work() : pong();
}

FRAME static void pong(void)
{
    state = 4;
    ping();
}

int main(void)
{
    open_device();
    finish();
    wrapper(); /* calls wrapper */
    one_way();
    two_ways();
    indirect();
    ping();
    pointer();
    library_finish(queue);
    library_wrapper(queue);
    return 0;
}
