/* Wall time and utilisation over processes whose clocks, pauses and endings a table gives. */
#include "test/unit/suites.h"

#include "cct/format/row.h"
#include "cct/write/tree.h"
#include "lib/analysis/merge/merge.h"
#include "lib/analysis/run/utilisation.h"
#include "lib/analysis/run/wall_time.h"
#include "lib/analysis/views/idle.h"

#include <stdlib.h>
#include <unistd.h>

#define SECOND 1000000000L
#define EPOCH (1700000000 * SECOND)
#define DAY 86400

/* In seconds on one shared clock. The device is busy from `first` to `last`. */
struct process {
    int64_t start;
    int64_t first;
    int64_t last;
    /* 0 for one that was killed. */
    int64_t end;
    int64_t paused;
    int64_t paused_since;
    const char *run;
};

/* Each host's monotonic clock has an origin of its own. */
static struct cct_writer *write_process(const struct process *process, uint64_t origin_ns)
{
#define MONOTONIC(seconds) (origin_ns + (uint64_t)((seconds)*SECOND))
    unlink(scratch_path);
    struct cct_writer *writer = scratch_writer();
    cct_writer_property(writer, "run", process->run ? process->run : "one");
    struct cct_wall_time wall = {MONOTONIC(process->start), (uint64_t)(process->paused * SECOND),
                                 process->paused_since ? MONOTONIC(process->paused_since) : 0, 0};
    struct cct_utilisation record = {CCT_CUDA,
                                     0,
                                     SECOND,
                                     0,
                                     MONOTONIC(process->first),
                                     .last_ns = (int64_t)MONOTONIC(process->last)};
    for (int64_t i = 0; i < process->last - process->first; i++)
        record.busy_ns[i] = SECOND;
    cct_writer_append(writer, CCT_WALL_TIMES, &wall);
    cct_writer_append(writer, CCT_UTILISATION, &record);
    struct cct_header *header = writer->store.header;
    header->start_unix_ns = (uint64_t)(EPOCH + process->first * SECOND);
    header->start_monotonic_ns = MONOTONIC(process->first);
    header->end_monotonic_ns = process->end ? MONOTONIC(process->end) : 0;
    header->finished = process->end != 0;
    return writer;
}

static void add_scratch(struct run *run)
{
    struct cct_profile profile = scratch_read();
    struct merge merge;
    struct cct_error error;
    merge_begin(&merge, run, &profile);
    ck_assert(merge_catch_up(&merge, &error));
    merge_values(&merge, (struct cct_place){scratch_path, 0}, true);
    merge_end(&merge);
    cct_profile_free(&profile);
}

static const struct {
    struct process processes[3];
    int64_t wall;
    int64_t least_busy;
    int64_t most_busy;
    int64_t startup;
    int64_t tail;
    /* The tenths that are busy, with # for all, in ten buckets. */
    const char *strip;
} cases[] = {
    {{{0, 2, 5, .end = 10}}, 10, 3, 3, 2, 5, "00###00000"},
    /* Killed. */
    {{{0, 2, 5, .end = 0}}, 5, 3, 3, 2, 0, "0000######"},
    /* A pause in the start-up, and one that lasts to the end. */
    {{{0, 6, 8, 30, 4, .paused_since = 10}}, 6, 2, 2, 2, 2, "000000##00"},
    /* They take turns on the device, and then share it. */
    {{{0, 1, 3, .end = 8}, {2, 6, 9, .end = 10}}, 10, 5, 5, 5, 6, "0##000###0"},
    {{{0, 1, 5, .end = 10}, {0, 4, 7, .end = 10}}, 10, 4, 6, 5, 8, "0######000"},
    /* Two runs of different days, the later one first. */
    {{{DAY, DAY + 2, DAY + 4, DAY + 5, .run = "two"}, {0, 1, 2, .end = 5}},
     10,
     3,
     3,
     3,
     4,
     "0#00000##0"},
};

START_TEST(processes_are_placed_by_unix_time)
{
    struct run run;
    ck_assert(run_init(&run, NULL));
    for (uint64_t i = 0; cases[_i].processes[i].last; i++) {
        write_process(&cases[_i].processes[i], (1000 - 300 * i) * SECOND);
        add_scratch(&run);
    }
    wall_time_settle(&run);
    utilisation_settle(&run);
    ck_assert_int_eq(run.wall.ns, cases[_i].wall * SECOND);
    ck_assert_int_eq(run.wall.is_lower_bound, cases[_i].processes[0].end == 0);
    ck_assert_int_eq(run.devices.at[1].busy.least_ns, cases[_i].least_busy * SECOND);
    ck_assert_int_eq(run.devices.at[1].busy.most_ns, cases[_i].most_busy * SECOND);
    ck_assert_int_eq(idle_overstated_because(&run) != NULL,
                     cases[_i].least_busy != cases[_i].most_busy || run.wall.is_lower_bound);
    ck_assert_int_eq(time_budget_of(&run).startup_ns, cases[_i].startup * SECOND);
    ck_assert_int_eq(time_budget_of(&run).tail_ns, cases[_i].tail * SECOND);
    double shares[10];
    char strip[11] = "";
    utilisation_shares(&run, 1, shares, 10);
    for (int i = 0; i < 10; i++)
        strip[i] = "0123456789#"[(int)(shares[i] * 10 + 0.5)];
    ck_assert_str_eq(strip, cases[_i].strip);
}
END_TEST

START_TEST(an_untimed_kernel_makes_idle_time_a_bound_and_a_fill_does_not)
{
    enum cct_kind kind = _i ? CCT_KERNEL : CCT_MEMSET;
    struct cct_tree tree = {.writer = write_process(cases[0].processes, SECOND)};
    cct_frame root = cct_make_frame(CCT_MARKER_THREAD, 0);
    cct_row_count(cct_writer_row(tree.writer, kind, cct_tree_insert(&tree, 0, &root, 1), 0, 0),
                  kind, 1, 0, 0);
    struct run run;
    ck_assert(run_init(&run, NULL));
    add_scratch(&run);
    ck_assert_uint_eq(run.untimed, 1);
    ck_assert_int_eq(idle_overstated_because(&run) != NULL, kind == CCT_KERNEL);
}
END_TEST

START_TEST(damaged_times_give_shares_between_none_and_all)
{
    static const uint64_t odd[] = {0,         1,          1000,      EPOCH, INT64_MAX / 2,
                                   INT64_MAX, 1UL << 63U, UINT64_MAX};
    unsigned seed = (unsigned)_i;
#define ODD odd[(size_t)rand_r(&seed) % (sizeof odd / sizeof *odd)]
    struct run run;
    ck_assert(run_init(&run, NULL));
    for (int i = 0; i < 8; i++) {
        unlink(scratch_path);
        struct cct_writer *writer = scratch_writer();
        cct_writer_append(writer, CCT_WALL_TIMES, &(struct cct_wall_time){ODD, ODD, ODD, ODD});
        cct_writer_append(writer, CCT_UTILISATION,
                          &(struct cct_utilisation){CCT_CUDA,
                                                    0,
                                                    ODD % (INT64_MAX / CCT_BUCKETS) + 1,
                                                    ODD,
                                                    ODD,
                                                    (int64_t)ODD,
                                                    {(int64_t)ODD, (int64_t)ODD}});
        writer->store.header->start_unix_ns = ODD;
        writer->store.header->start_monotonic_ns = ODD;
        add_scratch(&run);
    }
    wall_time_settle(&run);
    utilisation_settle(&run);
    double shares[CCT_BUCKETS];
    utilisation_shares(&run, 0, shares, CCT_BUCKETS);
    for (int i = 0; i < CCT_BUCKETS; i++)
        ck_assert(shares[i] >= 0 && shares[i] <= 1);
    ck_assert(run.wall.ns >= 0 && run.wall.ns <= run.wall.elapsed_ns);
}
END_TEST

void add_wall_time_tests(TCase *tests)
{
    tcase_add_loop_test(tests, processes_are_placed_by_unix_time, 0, sizeof cases / sizeof *cases);
    tcase_add_loop_test(tests, an_untimed_kernel_makes_idle_time_a_bound_and_a_fill_does_not, 0, 2);
    tcase_add_loop_test(tests, damaged_times_give_shares_between_none_and_all, 0, 20);
}
