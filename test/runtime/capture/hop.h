/* A route is an array of functions, each of which calls the next: a stack made to order. */
#ifndef UNWIND_HOP_H
#define UNWIND_HOP_H

struct hop {
    /* `size` changes how much stack a frame takes, and never the call path. */
    int (*call)(const struct hop *rest, int size);
};

/* Never a tail call, since the result is used. */
#define NEXT_HOP(rest, size) ((rest)->call((rest) + 1, size) + 1)

/* Makes an object's address escape, so that the compiler must give it room in the frame. */
#define KEEP(object) __asm__ volatile("" : : "r"(object) : "memory")

#endif
