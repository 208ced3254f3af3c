/* gpucct's callbacks for Kokkos, each of which also calls that of the user's own tool. */
#ifndef SOURCE_KOKKOS_CALLBACKS_H
#define SOURCE_KOKKOS_CALLBACKS_H

#include "lib/source/kokkos/interface.h"

/* The event whose callback Kokkos seeks under this name, or 0 if gpucct has no use for it. */
enum kokkos_event callbacks_event_named(const char *symbol);

/* Keeps the tool's callback, which may be NULL, and gives the one that Kokkos should have. */
kokkos_callback *callbacks_wrap(enum kokkos_event event, kokkos_callback *theirs);

/* Whether any tool's callback has been kept. */
bool callbacks_have_tool(void);

#endif
