/* Finds a thread's overflow context, and says why it is used. */
#include "lib/runtime/thread/overflow.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/process/settings.h"

cct_handle overflow_enter(struct thread *thread)
{
    struct cct_tree *tree = &thread->capture.tree;
    if (overflow_is_due(tree->writer))
        overflow_warn_of_limit();
    else
        process_warn_of_shortage();
    cct_store_use_reserve(true);
    return cct_tree_overflow(tree, cct_make_frame(CCT_MARKER_THREAD, thread->capture.slot));
}

void overflow_leave(void)
{
    cct_store_use_reserve(false);
}

void overflow_warn_of_limit(void)
{
    WARN_ONCE("the profile is at its limit of %u contexts: new work goes to <overflow>, and the "
              "totals go on; to keep more, raise --max-contexts or " ENV_MAX_CONTEXTS,
              settings()->max_contexts);
}
