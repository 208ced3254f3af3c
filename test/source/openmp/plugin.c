/* Is built with several NAMEs, and otherwise the same code. */
#include "test/support/programs/operation.h"

void NAME(void);
void enter(void);

FRAME void NAME(void)
{
#pragma omp parallel num_threads(2) // plugin
    {
        operation();
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

void enter(void)
{
    NAME();
    KEEP_FRAME();
}
