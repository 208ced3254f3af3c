/* Registers an index's events with libsde. For one thread at a time; only reads come from any. */
#ifndef SDE_PUBLISH_H
#define SDE_PUBLISH_H

#include "sde/counter.h"

/*
 * How many events are registered that nobody has asked for. libsde has 512 buckets, so each
 * further event slows every lookup.
 */
enum {
    MAX_NAMED_EVENTS = 4096,
    MAX_CONTEXT_EVENTS = 2048,
};

/* It is never freed or moved, since libsde keeps pointers into it. */
struct publisher {
    struct counters counters;
    struct index *index;
    /* Device times are left out until one comes. */
    bool timeless;

    uint32_t named_events;
    uint32_t context_events;
    uint32_t totals;
    /* For its owner: its reader's lookups come to the hooks, so nothing need be there before. */
    bool is_on_demand;
    struct publisher *next;
};

/* Registers the totals of metrics that are new, and the first time also the groups. */
void publish_totals(struct publisher *publisher);

/* Whether libsde has the name, be it only as a reader's placeholder. */
bool publish_is_wanted(const struct publisher *publisher, const char *name);

/*
 * The counter for an event that may not have appeared, and reads 0 until it does. It does not call
 * libsde. NULL if no metric's event can have the name, or memory is short.
 */
struct counter *publish_counter(struct publisher *publisher, const char *name);

/* The same, registered. */
void publish_request(struct publisher *publisher, const char *name);

/* Visitors whose data is a publisher. This one only connects what was requested, without libsde. */
void publish_bind(struct event event, void *data);

/* This also registers the event, if it is under its cap or a reader has asked for it. */
void publish_offer(struct event event, void *data);

/* Offers every event. Unless `readers_ask`, those past their caps are passed over at once. */
void publish_all(struct publisher *publisher, bool readers_ask);

/* Makes every event read 0 until it appears in another index. */
void publish_unbind(struct publisher *publisher);

#endif
