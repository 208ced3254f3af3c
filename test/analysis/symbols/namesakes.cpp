// Functions that share a name. Each waits another number of times.
#include "test/analysis/symbols/namesakes.h"

#ifndef SPARSE
#define SPARSE 2
#endif

struct Dense {
};
struct Sparse {
};

namespace algebra
{
FRAME void multiply(Dense)
{
    WAIT(1);
}

FRAME void multiply(const Sparse &, int)
{
    WAIT(SPARSE);
}
} // namespace algebra

static FRAME void step()
{
    WAIT(3);
}

static INLINED void pack(float *)
{
    WAIT(5);
}

static INLINED void pack(const char *)
{
    WAIT(6);
}

int main()
{
#ifndef ONLY_SPARSE
    algebra::multiply(Dense{});
#endif
    algebra::multiply(Sparse{}, 0);
    step();
    pack(static_cast<float *>(nullptr));
    pack("");
    shared();
    other();
    after_call = 0;
}
