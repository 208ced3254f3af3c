/* The hotspots as text or JSON. The parts of a screen end in no newline. */
#ifndef CLI_TOP_TEXT_H
#define CLI_TOP_TEXT_H

#include "lib/cli/top/hotspots.h"
#include "lib/cli/top/pen.h"

void print_job_state(const struct pen *pen, const struct hotspots *hotspots);
void print_job_totals(const struct pen *pen, const struct hotspots *hotspots);

/* Columns that leave the names too little of `width` are left out. */
void print_hotspot_headings(const struct pen *pen, const struct hotspots *hotspots, size_t width);
void print_hotspot_line(const struct pen *pen, const struct hotspots *hotspots,
                        const struct hotspot_line *line, size_t width);

/* The latest problem or warning, as printable text; nothing if there is none. */
void print_job_note(const struct pen *pen, const struct hotspots *hotspots);

/* These two write to standard output. */
void print_snapshot(const struct hotspots *hotspots);

/* One object on one line. False when memory is short. */
bool json_snapshot(const struct hotspots *hotspots);

#endif
