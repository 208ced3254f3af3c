/* A callback of one of the Sanitizer API's own domains, and the calls inside which it comes. */
#ifndef SOURCE_SANITIZER_CALLBACK_H
#define SOURCE_SANITIZER_CALLBACK_H

#include "lib/common/cuda/sanitizer.h"
#include "lib/source/cuda/calls.h"

struct callback {
    struct origin origin;
    uint32_t domain;
    uint32_t id;
    const void *data;
};

struct api_nesting {
    const char *outermost;
    unsigned depth;
};

/* For a graph's copy that its node's callback has not described. */
enum node_copy {
    NO_NODE_COPY,
    NODE_COPY_AWAITED,
    NODE_COPY_COUNTED,
};

struct surroundings {
    struct api_nesting runtime;
    struct api_nesting driver;
    bool creating_context;
    bool launching_graph;
    bool uploading_graph;
    enum node_copy node_copy;
};

extern _Thread_local struct surroundings surroundings __attribute__((tls_model("initial-exec")));

/* Once this is true, an allocation or wait that has no driver call around it is the driver's own.
 */
extern _Atomic bool driver_calls_are_reported;

/* The call around the callback, if it is one that we count. */
struct open_call *counted_call(void);

/* Counts an operation in that call's context, or else in the callback's own. Gives its row. */
struct row_ref *callback_add(const struct callback *callback, struct operation operation,
                             const struct counted *counted);
struct row_ref *callback_count(const struct callback *callback, struct operation operation,
                               uint64_t bytes);

/* The same for a driver event. */
void callback_count_event(const struct callback *callback, const char *placeholder, uint64_t bytes,
                          uint32_t memory);

#endif
