/* Every view of `gpucct report`. */
#ifndef CLI_REPORT_VIEWS_TABLE_H
#define CLI_REPORT_VIEWS_TABLE_H

#include "lib/cli/report/common/view.h"

/* The first is the default. Ends with NULL. */
extern const struct view *const views[];

#endif
