/* Handlers for launches, copies, fills and graphs. Each is false for work that is the driver's own.
 */
#ifndef SOURCE_SANITIZER_WORK_H
#define SOURCE_SANITIZER_WORK_H

#include "lib/source/sanitizer/callback.h"

bool work_launched(const struct callback *callback);
bool work_copied(const struct callback *callback);
bool work_filled(const struct callback *callback);

/* False for an upload, and for a node that is no operation. */
bool work_graph_begins(const struct callback *callback);
bool work_graph_ends(const struct callback *callback);
bool work_node_launched(const struct callback *callback);

/* Call before a copy's driver call is counted as a success. */
void work_copy_returns(void);

#endif
