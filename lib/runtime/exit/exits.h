/* The normal endings that run no exit handlers: _exit, _Exit, quick_exit and the exec family. */
#ifndef RUNTIME_EXIT_EXITS_H
#define RUNTIME_EXIT_EXITS_H

/* For the constructor. */
void exits_redirect(void);

#endif
