/* Puts handlers of ours in place of the program's actions, and shows the program only its own. */
#ifndef RUNTIME_EXIT_SIGNAL_ACTIONS_H
#define RUNTIME_EXIT_SIGNAL_ACTIONS_H

#include <signal.h>
#include <stdbool.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

struct signal_substitutes {
    /* For a default action that ends the process. It runs with every signal blocked. */
    signal_handler *for_default;
    /* For the program's handler of a signal that ends jobs. It has that one's flags and mask. */
    signal_handler *for_handler;
    /* Called before the program changes an action. */
    void (*before_change)(int number);
};

/* For the constructor. */
void signal_actions_redirect(const struct signal_substitutes *ours);

/* Substitutes from now on, in a process that has an exit thread, and not in its children. */
void signal_actions_start(void);

/* The rest are safe in signal handlers. */
bool signal_actions_is_default(int number);

/* For `for_handler`. The second keeps a handler that is for one signal from being used up. */
void signal_actions_pass_on(int number, siginfo_t *info, void *context);
void signal_actions_expect_again(int number, bool expects);

void signal_actions_take_default(int number);

#endif
