/* The extension functions that are recorded. A program asks its platform for each by name. */
#ifndef SOURCE_OPENCL_EXTENSIONS_H
#define SOURCE_OPENCL_EXTENSIONS_H

#include <stdint.h>

struct extension {
    const char *name;
    void (*hook)(void);
    /* The first vendor's function that the program was given. Set before the hook is given out. */
    _Atomic uintptr_t original;
};

#define HOOK(function) ((void (*)(void))(function))

/* The function that a hook is to call, which has the hook's type. */
#define VENDOR(extension, hook) ((__typeof__(hook) *)(extension).original)

/* Each ends in an entry without a name. */
extern struct extension buffer_extensions[];
extern struct extension program_extensions[];
extern struct extension usm_extensions[];

#endif
