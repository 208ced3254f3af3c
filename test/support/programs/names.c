/* One operation below two inlined calls. The tests find the lines by their comments. */
#include "test/support/programs/operation.h"

#define INLINED static inline __attribute__((always_inline))

INLINED void inner(void)
{
    operation(); /* calls operation */
    KEEP_FRAME();
}

INLINED void outer(void)
{
    inner(); /* calls inner */
}

FRAME static void solve(void)
{
    outer(); /* calls outer */
}

int main(void)
{
    solve(); /* calls solve */
    return 0;
}
