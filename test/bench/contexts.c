/* Launches a kernel from each of 100,000 call paths that differ in their functions. */
#include "test/programs/client.h"

enum {
    DIGITS = 5,
};

static void descend(int levels);

/* clang-format off */
#define TEN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
/* The operand keeps the compiler from making one function of the ten. */
#define DEFINE(digit) FRAME static void step##digit(int levels) { descend(levels); __asm__ volatile("" : : "i"(digit)); }
#define CALL(digit) step##digit(levels - 1);

TEN(DEFINE)

FRAME static void descend(int levels)
{
    if (levels == 0) {
        launch(1);
    } else {
        TEN(CALL)
    }
    KEEP_FRAME();
}
/* clang-format on */

static void launch_all(void)
{
    descend(DIGITS);
    OK(clFinish(queue));
}

int main(void)
{
    char name[] = "all";
    return run_scenario((char *[]){NULL, name, NULL}, (struct scenario[]){{name, launch_all}, {0}});
}
