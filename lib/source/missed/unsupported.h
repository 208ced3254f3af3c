/* Notices the use of GPU interfaces that gpucct has no source for. */
#ifndef SOURCE_MISSED_UNSUPPORTED_H
#define SOURCE_MISSED_UNSUPPORTED_H

#include "lib/runtime/process/sources.h"

extern const struct source unsupported_source;

#endif
