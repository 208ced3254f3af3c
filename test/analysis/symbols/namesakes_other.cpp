// The second file of the program with namesakes.
#include "test/analysis/symbols/namesakes.h"

static FRAME void step()
{
    WAIT(4);
}

void other()
{
    step();
    shared();
}
