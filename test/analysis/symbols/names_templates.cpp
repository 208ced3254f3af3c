/* Instantiations of one template, with names too long to show whole. */
#include "test/support/programs/operation.h"

namespace numerics
{
template <typename> struct Gemm;
template <typename> struct Axpy;
struct AnArgumentThatAllOfThemShare;
struct AnArgumentThatIsTooLongToServeAsAMark1;
struct AnArgumentThatIsTooLongToServeAsAMark2;

template <typename Routine, typename = AnArgumentThatAllOfThemShare> FRAME void run_tests()
{
    operation();
    KEEP_FRAME();
}
} // namespace numerics

int main()
{
    using namespace numerics;
    run_tests<Gemm<float>>();
    run_tests<Gemm<float *>>();
    run_tests<Gemm<double>>();
    run_tests<Axpy<float>>();
    run_tests<Gemm<AnArgumentThatIsTooLongToServeAsAMark1>>();
    run_tests<Gemm<AnArgumentThatIsTooLongToServeAsAMark2>>();
    return 0;
}
