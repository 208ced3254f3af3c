/*
 * Every 10 ms or more, makes three launches, one launch from elsewhere, and a download. Any
 * input adds uploads from a new path, and the end of input ends it.
 */
#include "test/support/programs/kernel_setup.h"

#include <poll.h>
#include <unistd.h>

static void fast(void)
{
    for (int i = 0; i < 3; i++)
        LAUNCH();
}

static void slow(void)
{
    LAUNCH();
    DOWNLOAD();
}

static void late(void)
{
    UPLOAD();
}

int main(void)
{
    open_kernel();
    for (char byte = 0;;) {
        fast();
        slow();
        if (byte)
            late();
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 10) > 0 &&
            read(STDIN_FILENO, &byte, 1) != 1)
            return 0;
    }
}
