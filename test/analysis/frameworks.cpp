/* Reaches operation() through the C++ library, OpenMP, and look-alikes of three frameworks. */
#include <algorithm>
#include <functional>
#include <thread>

extern "C" {
#include "test/support/programs/operation.h"
}

namespace Kokkos
{
namespace Impl
{
template <class Body> struct ParallelFor {
    void execute()
    {
        operation();
    }
};
} // namespace Impl

template <class Body> void parallel_for(Body)
{
    Impl::ParallelFor<Body>().execute();
}
} // namespace Kokkos

namespace RAJA
{
template <class Body> void forall(Body)
{
    operation();
}
} // namespace RAJA

namespace thrust
{
inline void sort()
{
    operation();
}
} // namespace thrust

namespace Kokkosish
{
void own()
{
    operation(); // own
}
} // namespace Kokkosish

static void called_back()
{
    thrust::sort(); // sort
}

static void solve()
{
    Kokkos::parallel_for([] {}); // parallel_for
    RAJA::forall([] {});         // forall
    std::function<void()> back = called_back;
    back(); // function
}

static void resolve()
{
    Kokkosish::own();
}

int main()
{
    solve();
    resolve();
    std::thread(called_back).join();
#pragma omp parallel num_threads(2)
#pragma omp critical
    operation(); // region
}
