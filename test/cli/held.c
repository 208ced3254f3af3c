/* Finishes one launch, and keeps another in flight until a line of input. The end of input ends it.
 */
#include "test/support/programs/kernel_setup.h"

#include <stdio.h>

int main(void)
{
    open_kernel();
    LAUNCH();
    OK(clFinish(queue));
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one_item, NULL, 1, &gate, NULL));
    getchar();
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    while (getchar() != EOF)
        continue;
    return 0;
}
