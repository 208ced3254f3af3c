/*
 * Collects the last device times before a signal's default action ends the process. The handler
 * stands only where the program has left that action, and the program is shown the default.
 */
#ifndef RUNTIME_FATAL_SIGNALS_H
#define RUNTIME_FATAL_SIGNALS_H

/* For the constructor. */
void fatal_signals_redirect(void);

/* Call when the process has a finisher. */
void fatal_signals_guard(void);

/* Does not return if such a signal has come, so that no other ending takes its place. */
void fatal_signals_yield(void);

#endif
