/* An event as libsde reads it. It can be registered before its subject has appeared. */
#ifndef SDE_COUNTER_H
#define SDE_COUNTER_H

#include "lib/analysis/events/index.h"
#include "lib/common/plugin/libsde.h"

struct counter;

/* For one thread at a time, beside any that read. Never freed or moved: libsde points into it. */
struct counters {
    struct libsde sde;
    /* Called before each read, unless NULL. It must not call libsde. */
    void (*before_read)(void);
    /* Asked, inside a read, to give a counter its watch; NULL if another process has the rows. */
    void (*watch)(struct counter *counter);
    struct cct_map by_name;
    struct cct_arena arena;
    struct counter *newest;
    uint32_t unbound;
};

struct counter {
    /* Atomic, so that a reader need not rely on libsde's locks to see it. */
    const struct counters *_Atomic owner;
    /* Set after the three that follow. While it is NULL, the event reads 0. */
    struct subject *_Atomic subject;
    uint32_t metric;
    enum cct_combine combine;
    const char *where;
    /* Known as soon as the metric is. */
    const char *_Atomic what;
    /* Once it has all of the subject's rows, a read need not add them up. */
    const struct cct_watch *_Atomic watch;
    _Atomic bool was_slow;
    _Atomic bool has_sought_watch;

    struct counter *older;
    bool is_registered;
    bool was_looked_up;
    /* It need not be reported if it never appears. */
    bool is_expected;
    char name[EVENT_NAME_SIZE];
};

/* Neither calls libsde. Names are without SDE_PREFIX. The second is NULL when memory is short. */
struct counter *counter_find(const struct counters *counters, const char *name);
struct counter *counter_find_or_add(struct counters *counters, const char *name);

/* It stays as it is if it is bound already, or if the event lacks its subject or its metric. */
void counter_bind(struct counters *counters, struct counter *counter, const struct index *index,
                  struct event event);

/* Hands it to libsde, once. It reads nothing of the index. */
void counter_register(struct counter *counter);

/* Makes every event read 0 until it is bound again. */
void counters_unbind(struct counters *counters);

#endif
