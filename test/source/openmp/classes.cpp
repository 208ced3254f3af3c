// Regions in a member of a template and in a lambda, and a task that copies an object.
#include "test/support/programs/operation.h"

#include <cstdlib>
#include <string>

namespace md
{
template <typename Real> struct Force {
    FRAME void compute()
    {
#pragma omp parallel for // compute
        for (int i = 0; i < 8; i++)
            operation();
        KEEP_FRAME();
    }
};
} // namespace md

FRAME static void submit(std::string text)
{
#pragma omp task firstprivate(text) // submit
    {
        operation();
        if (text != "a text that is too long to lie within its object")
            std::abort();
    }
    KEEP_FRAME();
}

int main()
{
    md::Force<float>().compute();
    auto step = [] {
#pragma omp parallel // lambda
#pragma omp single
        submit("a text that is too long to lie within its object");
        KEEP_FRAME();
    };
    step();
}
