/*
 * gpucct's C interface. Build with `pkg-config --cflags --libs gpucct`.
 *
 * Linking is enough to profile a program: its GPU calls are recorded in the directory that
 * GPUCCT_OUTPUT names, or else in gpucct-PROGRAM-RUN.
 */
#ifndef GPUCCT_GPUCCT_H
#define GPUCCT_GPUCCT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One calling context. Handles are small, dense, and unique in the process. */
typedef uint32_t gpucct_handle_t;

#define GPUCCT_NO_CONTEXT ((gpucct_handle_t)0)

/*
 * Returns the caller's context: equal handles for equal call paths on a thread, and different ones
 * for different paths. A path is the chain of call instructions that leads to this call.
 *
 * Returns GPUCCT_NO_CONTEXT if the path is new and the profile cannot take it, or in a signal
 * handler that interrupted gpucct itself. Leaves errno as it was. The first call opens the profile,
 * and must not come from a signal handler; later ones may.
 */
gpucct_handle_t gpucct_context(void);

#ifdef __cplusplus
}
#endif

#endif
