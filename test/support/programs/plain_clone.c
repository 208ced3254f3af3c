/* qemu makes no child without an exit signal, so this gives one to those that gpucct starts. */
#include <sched.h>
#include <signal.h>

int clone_with_signal(int (*function)(void *), void *stack, int flags,
                      void *data) __asm__("__clone");

int clone_with_signal(int (*function)(void *), void *stack, int flags, void *data)
{
    return clone(function, stack, flags | SIGCHLD, data);
}
