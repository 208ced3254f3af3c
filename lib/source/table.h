/* The sources that this build has. */
#ifndef SOURCE_TABLE_H
#define SOURCE_TABLE_H

#include "lib/runtime/process/sources.h"

/* It ends in NULL. */
extern const struct source *const source_table[];

#endif
