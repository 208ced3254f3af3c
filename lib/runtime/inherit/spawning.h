/* Gives gpucct's variables back to the drivers, and to children that are started without exec. */
#ifndef RUNTIME_INHERIT_SPAWNING_H
#define RUNTIME_INHERIT_SPAWNING_H

#include <stdint.h>

/* For the constructor. */
void spawning_redirect(void);

/* Has `answer` decide what getenv gives for the names with a prefix. There is room for one. */
typedef char *variable_answer(const char *name, char *value, uintptr_t caller);
void spawning_watch_variables(const char *prefix, variable_answer *answer);

#endif
