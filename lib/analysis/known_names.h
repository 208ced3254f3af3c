/* What has been found out about a run's frames, from its binaries or from a merged profile. */
#ifndef ANALYSIS_KNOWN_NAMES_H
#define ANALYSIS_KNOWN_NAMES_H

#include "cct/format.h"
#include "lib/analysis/table.h"

/* A function, and the place in it. `file` is NULL and `line` 0 where they are not known. */
struct source_frame {
    const char *function;
    const char *file;
    uint32_t line;
};

struct resolved_frame {
    cct_frame frame;
    /* The module's file name, or NULL. */
    const char *module;
    /* Where its source frames are, outermost first. Every one of them has a function. */
    uint32_t first;
    uint32_t count;
    /* False when the only name is "module+0xoffset". */
    bool named;
    /* The module's file could not be read, so a later reader may know more. */
    bool provisional;
};

/* What came next in a stored path: a frame, or else the GPU call `api`. */
struct callee {
    cct_frame frame;
    const char *api;
};

struct tail_caller {
    const char *function;
    /* NULL if only the function's name is known. */
    const char *module;
    /* The frame that its jump would have left as a call, or 0 if it is not known which it took. */
    cct_frame jump;
};

struct resolved_call {
    cct_frame caller;
    struct callee callee;
    /* Where the tail calls between the two are, outermost first. Most have none. */
    uint32_t first;
    uint32_t count;
};

struct known_names {
    TABLE_OF(struct resolved_frame) frames;
    TABLE_OF(struct source_frame) sources;
    TABLE_OF(struct resolved_call) calls;
    TABLE_OF(struct tail_caller) tail_callers;
};

static inline bool known_names_init(struct known_names *known)
{
    return TABLE_INIT(known->frames, frame) && LIST_INIT(known->sources) &&
           TABLE_INIT(known->calls, callee) && LIST_INIT(known->tail_callers);
}

static inline bool known_names_failed(const struct known_names *known)
{
    return known->frames.table.failed || known->sources.table.failed || known->calls.table.failed ||
           known->tail_callers.table.failed;
}

static inline void known_names_free(struct known_names *known)
{
    table_free(&known->frames.table);
    table_free(&known->sources.table);
    table_free(&known->calls.table);
    table_free(&known->tail_callers.table);
}

#endif
