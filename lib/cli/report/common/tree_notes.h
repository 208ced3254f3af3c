/* The lines under a tree, which say what it leaves out and where it could mislead. */
#ifndef CLI_REPORT_COMMON_TREE_NOTES_H
#define CLI_REPORT_COMMON_TREE_NOTES_H

#include "lib/cli/report/common/outline.h"
#include "lib/cli/report/common/view.h"

/* The most lines that they can take, whatever the outline. */
uint32_t tree_note_lines(const struct report *report, const struct branches *branches);

void print_tree_notes(const struct report *report, const struct branches *branches,
                      const struct outline *outline);

#endif
