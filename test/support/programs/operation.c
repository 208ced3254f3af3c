/* Built as a shared library, so that programs in any language can call it. */
#include "test/support/programs/operation.h"
#include "test/support/programs/opencl_setup.h"

#include <pthread.h>

#ifdef PLATFORM
__attribute__((constructor)) static void choose_platform(void)
{
    setenv("OCL_ICD_VENDORS", PLATFORM, 1);
}
#endif

void operation(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_device);
    OK(clFinish(queue));
}
