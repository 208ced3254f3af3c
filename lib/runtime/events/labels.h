/*
 * The names that a programming model, such as Kokkos, has for the work that a thread is about to
 * ask for. Labels alone open no profile.
 */
#ifndef RUNTIME_EVENTS_LABELS_H
#define RUNTIME_EVENTS_LABELS_H

#include "lib/runtime/rows/operation.h"
#include "lib/runtime/thread/thread.h"

enum label_kind {
    /* It names the launches of the model's own kernels. */
    LABEL_OF_KERNEL,
    /* The same for a loop on the host, which is also a range if its body makes GPU calls. */
    LABEL_OF_HOST_LOOP,
    /* It names copies and fills. */
    LABEL_OF_DATA,
};

struct label {
    enum label_kind kind;
    /* These two are copied. A copy has the name of its source as `text`; otherwise `target` is
     * NULL. */
    const char *text;
    const char *target;
    /* A constant that is part of the symbol of each of the model's own kernels. */
    const char *signature;
};

/* These nest. An end without a beginning is ignored. */
void label_begin(const struct label *label);
void label_end(void);

/* NULL unless the thread has ever had a label. */
extern _Thread_local struct open_labels *open_labels __attribute__((tls_model("initial-exec")));

/* Before a GPU call, outside the thread's slot: makes ranges of the host loops around it. */
void labels_open_ranges(void);

/* The name under which the operation is recorded: its label, or else its own. */
const char *labels_name_of(struct thread *thread, const struct operation *operation);

#endif
