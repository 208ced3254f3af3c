/* Sees to it that the last device times can be collected when a signal ends the process. */
#ifndef RUNTIME_EXIT_FATAL_SIGNALS_H
#define RUNTIME_EXIT_FATAL_SIGNALS_H

/* For the constructor. */
void fatal_signals_redirect(void);

/* Call when the process has an exit thread. */
void fatal_signals_guard(void);

/* Does not return if such a signal has come, so that no other ending takes its place. */
void fatal_signals_yield(void);

#endif
