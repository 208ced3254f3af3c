/* How events are named. Programs depend on these names, so the rules must never change. */
#ifndef COMMON_PLUGIN_EVENT_NAME_H
#define COMMON_PLUGIN_EVENT_NAME_H

#include <stdbool.h>
#include <stdint.h>

#define SDE_LIBRARY "gpucct"
#define SDE_PREFIX "sde:::" SDE_LIBRARY "::"

enum {
    /* PAPI cannot give back a longer name. The size is without the prefix and with the NUL. */
    MAX_FULL_EVENT_NAME = 127,
    EVENT_NAME_SIZE = MAX_FULL_EVENT_NAME - (sizeof SDE_PREFIX - 1) + 1,
};

/* In the order in which events are listed. */
enum event_scope {
    EVENT_TOTAL,
    EVENT_KERNEL,
    EVENT_FUNCTION,
    EVENT_RANGE,
    EVENT_CONTEXT,
    EVENT_SCOPES,
    EVENT_NO_SCOPE = EVENT_SCOPES,
};

/* `hash` is as in cct/read/context_hash.h. */
void event_name_context(char name[EVENT_NAME_SIZE], const char *metric, uint64_t hash);

/* METRIC.SCOPE.SUBJECT. A subject that was changed or cut ends with a hash of the original. */
void event_name_scoped(char name[EVENT_NAME_SIZE], const char *metric, enum event_scope scope,
                       const char *subject);

/*
 * The name of the event that people write with its subject unchanged, as in launches.fn.ns::solve.
 * False, leaving `name` alone, unless `written` has a kernel, a function or a range.
 */
bool event_name_respell(char name[EVENT_NAME_SIZE], const char *written);

/* The hash with which a changed name ends, as a subject gives it and as an event's name does. */
uint32_t event_subject_hash(const char *subject);
uint32_t event_name_suffix(const char *name);

/* What follows METRIC.SCOPE. in a name that has a scope. */
const char *event_name_subject(const char *name);

/* What a name without SDE_PREFIX looks like; EVENT_NO_SCOPE if like none of them. */
enum event_scope event_scope_of(const char *name);

#endif
