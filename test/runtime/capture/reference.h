/* The unwinders to which gpucct's paths are held. */
#ifndef UNWIND_REFERENCE_H
#define UNWIND_REFERENCE_H

#include "test/runtime/capture/verify.h"

/* Fills in the sample's addresses, from the frame that has the return address `first` outwards. */
typedef void reference_walk(struct sample *sample, uintptr_t first);

reference_walk libunwind_reference;

/* Unlike libunwind 1.6, it follows signed return addresses. */
reference_walk *libgcc_reference(void);

#endif
