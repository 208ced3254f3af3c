/* The full-screen view of `gpucct top`. */
#ifndef CLI_TOP_SCREEN_H
#define CLI_TOP_SCREEN_H

#include "lib/cli/top/hotspots.h"

/* Runs until the user quits, or the chosen metric proves unknown. False after saying why. */
bool screen_run(struct hotspots *hotspots, struct sampler *sampler, uint64_t interval_ns);

#endif
