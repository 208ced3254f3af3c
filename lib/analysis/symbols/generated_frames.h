/* Frames of generated code. They have no binary, so only the names kept with the run name them. */
#ifndef ANALYSIS_SYMBOLS_GENERATED_FRAMES_H
#define ANALYSIS_SYMBOLS_GENERATED_FRAMES_H

#include "lib/analysis/run/run.h"

bool is_generated_frame(const struct run *run, cct_frame frame);

/* For one that the run does not know yet. Warns if it stays without a name. */
struct resolved_frame generated_frame_resolve(struct run *run, cct_frame frame);

#endif
