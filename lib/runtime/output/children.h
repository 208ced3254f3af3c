/* Sees how the program's children end, since a script may go on after one has crashed. */
#ifndef RUNTIME_OUTPUT_CHILDREN_H
#define RUNTIME_OUTPUT_CHILDREN_H

/* Only for our constructor. `on_crash` may be called in a signal handler. */
void children_watch(void (*on_crash)(void));

#endif
