/* The library's other use: preloaded into a PAPI tool, it serves another run's events. */
#ifndef SDE_PRELOAD_H
#define SDE_PRELOAD_H

#include <stdbool.h>

bool preload_serves(void);

#endif
