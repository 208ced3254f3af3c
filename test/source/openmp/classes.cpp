// Regions in members and with lambdas, and a task that copies an object.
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

struct Stencil {
    virtual void apply();
};

// It jumps to the runtime, and nothing lists the call that reaches it.
void Stencil::apply()
{
#pragma omp parallel num_threads(3) // virtual
    operation();
}

struct Solver {
    Stencil *volatile stencil;

    FRAME void apply() const
    {
        void (Stencil::*volatile method)() = &Stencil::apply;
        (stencil->*method)();
        KEEP_FRAME();
    }
};

template <typename Function> static void call(Function function)
{
    function();
}

FRAME static void with_lambda()
{
#pragma omp parallel num_threads(5) // around a lambda
    call([] {
        operation();
        KEEP_FRAME();
    });
    KEEP_FRAME();
}

int main()
{
    Stencil stencil;
    Solver{&stencil}.apply();
    with_lambda();
    md::Force<float>().compute();
    auto step = [] {
#pragma omp parallel // lambda
#pragma omp single
        submit("a text that is too long to lie within its object");
        KEEP_FRAME();
    };
    step();
}
