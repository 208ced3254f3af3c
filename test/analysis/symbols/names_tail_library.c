/* Functions that end in a jump, in another module than their caller. */
#include "test/support/programs/opencl_setup.h"
#include "test/support/programs/operation.h"

cl_int library_finish(cl_command_queue on)
{
    return clFinish(on);
}

FRAME static void library_inner(cl_command_queue on)
{
    OK(clFinish(on));
}

void library_wrapper(cl_command_queue on)
{
    library_inner(on);
}
