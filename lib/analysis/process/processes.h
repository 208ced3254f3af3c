/* Goes through a loaded run again, one process at a time, for what merging has added up. */
#ifndef ANALYSIS_PROCESS_PROCESSES_H
#define ANALYSIS_PROCESS_PROCESSES_H

#include "lib/analysis/merge/merge.h"

/* One process while its file is open. It lasts only for the visit. */
struct process_view {
    const struct run_process *process;
    const struct cct_profile *profile;
    struct merge *merge;
};

/* False stops the visits; then say why in `error`. */
typedef bool process_visitor(const struct process_view *view, void *data, struct cct_error *error);

/* By rank, and then in the order of the files. The run's trees stay valid. */
bool processes_visit(struct run *run, process_visitor *visit, void *data, struct cct_error *error);

/*
 * The run's leaf for one of the profile's rows. It is 0 if the row is not selected, or had no value
 * when the run was loaded: a process that is still running may have gone on since.
 */
uint32_t process_leaf(const struct process_view *view, uint32_t row);

/* The slot of the thread whose call path a row has, or CCT_NO_THREAD. */
uint32_t process_thread(const struct process_view *view, uint32_t row);

struct process_sample {
    uint32_t thread;
    uint32_t leaf;
    uint32_t metric;
    int64_t value;
};

/* Every value that is not empty. Several may have the same thread, leaf and metric, and combine. */
void process_visit_samples(const struct process_view *view,
                           void (*visit)(const struct process_sample *sample, void *data),
                           void *data);

#endif
