/* How events are named. Programs depend on these names, so the rules must never change. */
#ifndef SDE_EVENT_NAME_H
#define SDE_EVENT_NAME_H

#include <stdint.h>

#define SDE_LIBRARY "gpucct"
#define SDE_PREFIX "sde:::" SDE_LIBRARY "::"

enum {
    /* PAPI cannot give back a longer name. The size is without the prefix and with the NUL. */
    MAX_FULL_EVENT_NAME = 127,
    EVENT_NAME_SIZE = MAX_FULL_EVENT_NAME - (sizeof SDE_PREFIX - 1) + 1,
};

/* A context's hash is built from the root, 0, down: a frame at a time, then the operation. */
uint64_t event_hash_frame(uint64_t parent, const char *module_identity, uint64_t offset);
uint64_t event_hash_operation(uint64_t context, const char *placeholder, const char *api,
                              const char *kernel);

void event_name_context(char name[EVENT_NAME_SIZE], const char *metric, uint64_t hash);

/* METRIC.SCOPE.SUBJECT. A subject that had to be changed or cut ends with a hash of the original.
 */
void event_name_scoped(char name[EVENT_NAME_SIZE], const char *metric, const char *scope,
                       const char *subject);

#endif
