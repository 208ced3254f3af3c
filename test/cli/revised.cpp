// The program that the tests of `diff` edit and rebuild. It has 200 launches.
#include "test/support/programs/kernel_setup.h"

static void relax(int sweeps)
{
    for (int i = 0; i < sweeps; i++)
        LAUNCH(); // in relax
}

static void checkpoint()
{
    UPLOAD(); // in checkpoint
}

static void solve()
{
    relax(40); // first call
    relax(60); // second call
    auto smooth = [](int sweeps) { relax(sweeps); };
    smooth(70);
#pragma omp parallel num_threads(1)
    relax(30);
    checkpoint();
}

int main()
{
    open_kernel();
    solve();
    OK(clFinish(queue));
}
