/* Four inlined lambdas in one function, each with its own number of operations. */
#include "test/support/programs/operation.h"

#define OPERATIONS(count)                                                                          \
    for (int i = 0; i < (count); i++) {                                                            \
        operation();                                                                               \
        KEEP_FRAME();                                                                              \
    }

#define TWO_LAMBDAS_IN_ONE_PLACE()                                                                 \
    [] { OPERATIONS(3) }();                                                                        \
    [] { OPERATIONS(4) }()

struct Solver {
    static void run();
};

FRAME void Solver::run()
{
    [] { OPERATIONS(1) }(); /* first lambda */
    [] { OPERATIONS(2) }();
    TWO_LAMBDAS_IN_ONE_PLACE();
}

int main()
{
    Solver::run();
    return 0;
}
