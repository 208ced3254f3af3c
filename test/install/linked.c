/* Checks gpucct_context through the installed header and library. Fails by its exit status. */
#include "test/support/programs/operation.h"

#include <gpucct/gpucct.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

FRAME static gpucct_handle_t here(void)
{
    gpucct_handle_t context = gpucct_context();
    KEEP_FRAME();
    return context;
}

FRAME static void in_child(void)
{
    if (fork() == 0)
        exit(here() == GPUCCT_NO_CONTEXT);
}

int main(void)
{
    gpucct_handle_t repeated[2];
    errno = EDOM;
    for (volatile int i = 0; i < 2; i++)
        repeated[i] = here();
    gpucct_handle_t other = here();
    if (errno != EDOM || !repeated[0] || repeated[0] != repeated[1] || other == repeated[0])
        return EXIT_FAILURE;
    int status;
    in_child();
    wait(&status);
    return status != 0;
}
