/* Has a plug-in's frames named when it is unloaded, since it may be overwritten in place next. */
#ifndef RUNTIME_OUTPUT_UNLOADING_H
#define RUNTIME_OUTPUT_UNLOADING_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* For a module of which the symbolizer has the file itself, and no copy. */
void unloading_watch(const struct dl_phdr_info *module);

/* For the constructor. */
void unloading_redirect(void);

/* How often the program has called dlclose. Unlike the loader's count, it takes no lock. */
extern _Atomic uint64_t unloading_count;

/*
 * For as long as `unloading_begun` equals a mark, no module for which unloading_will_see has been
 * unloaded since that was made. There is none while an unload may be under way.
 */
#define NO_UNLOADING_MARK UINT64_MAX
extern _Atomic uint64_t unloading_begun;
uint64_t unloading_mark(void);
bool unloading_will_see(const struct dl_phdr_info *module);

#endif
