/* The Check suites, and the scratch profile that several of them use. */
#ifndef UNIT_SUITES_H
#define UNIT_SUITES_H

#include "cct/read/reader.h"
#include "cct/write/writer.h"
#include "test/support/random.h"

#include <check.h>

void add_writer_tests(TCase *tests);
void add_gauge_tests(TCase *tests);
void add_reader_tests(TCase *tests);
void add_address_map_tests(TCase *tests);
void add_correlation_tests(TCase *tests);
void add_quick_clock_tests(TCase *tests);
void add_source_tests(TCase *tests);
void add_frame_rule_tests(TCase *tests);
void add_path_cache_tests(TCase *tests);
void add_name_tests(TCase *tests);
void add_outline_tests(TCase *tests);
void add_fold_tests(TCase *tests);
void add_matching_tests(TCase *tests);
void add_advice_tests(TCase *tests);
void add_idle_tests(TCase *tests);
void add_wall_time_tests(TCase *tests);
void add_driver_call_tests(TCase *tests);

/* Each test runs in a process of its own, and starts with no file at this path. */
extern char scratch_path[PATH_MAX];

struct cct_writer *scratch_writer(void);
struct cct_profile scratch_read(void);

#endif
