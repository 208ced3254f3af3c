/* Tells each of the program's threads where it was created. */
#ifndef RUNTIME_THREAD_PTHREAD_HOOK_H
#define RUNTIME_THREAD_PTHREAD_HOOK_H

/* For our constructor, before redirect_imports. */
void pthread_hook_redirect(void);

#endif
