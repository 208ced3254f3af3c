/* What is written comes back: trees, rows and peaks, also while the writing goes on. */
#include "test/unit/suites.h"

#include "cct/format/row.h"
#include "cct/read/row_metrics.h"
#include "cct/write/tree.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    PATHS = 3000,
    MAX_DEPTH = 40,
};

struct path {
    cct_frame frames[MAX_DEPTH];
    uint32_t depth;
    cct_handle handle;
};

/* Three choices at each level, so that paths share and part at every depth. */
static struct path random_path(uint64_t *seed)
{
    struct path path = {.depth = 1 + random_below(seed, MAX_DEPTH)};
    for (uint32_t i = 0; i < path.depth; i++)
        path.frames[i] = random_below(seed, 3);
    return path;
}

static cct_handle parent_of(const struct cct_profile *profile, cct_handle handle)
{
    const struct cct_trace *trace = &profile->traces[profile->counts[CCT_TRACES] - 1];
    while (trace->first > handle)
        trace--;
    return handle == trace->first ? trace->caller : handle - 1;
}

static bool reads_back(const struct cct_profile *profile, const struct path *path)
{
    cct_handle handle = path->handle;
    for (uint32_t i = path->depth; i-- > 0; handle = parent_of(profile, handle)) {
        if (!handle || profile->frames[handle] != path->frames[i])
            return false;
    }
    return handle == 0;
}

START_TEST(each_distinct_prefix_has_exactly_one_handle)
{
    static struct path paths[PATHS];
    struct cct_tree tree = {.writer = scratch_writer()};
    struct cct_map prefixes = {0};
    uint64_t seed = (uint64_t)_i << 32U;
    for (struct path *path = paths; path < paths + PATHS; path++) {
        *path = random_path(&seed);
        path->handle = cct_tree_insert(&tree, 0, path->frames, path->depth);
        for (uint32_t depth = 1; depth <= path->depth; depth++)
            cct_map_put(&prefixes, cct_hash_bytes(0, path->frames, depth * sizeof(cct_frame)), 0,
                        (struct cct_map_value){.id = 1});
    }
    struct cct_profile profile = scratch_read();
    ck_assert_uint_eq(profile.counts[CCT_FRAMES] - 1, prefixes.count);
    for (const struct path *path = paths; path < paths + PATHS; path++) {
        ck_assert(reads_back(&profile, path));
        ck_assert_uint_eq(cct_tree_insert(&tree, 0, path->frames, path->depth), path->handle);
    }
}
END_TEST

static _Atomic int writers_left;

static void *write_paths(void *writer)
{
    struct cct_tree tree = {.writer = writer};
    uint64_t seed = 7;
    for (int i = 0; i < 10 * PATHS; i++) {
        struct path path = random_path(&seed);
        char name[32];
        snprintf(name, sizeof name, "kernel %d", i);
        struct cct_operation operation = {.kernel = cct_writer_string(writer, name).id};
        struct cct_row *row =
            cct_writer_row(writer, CCT_KERNEL, cct_tree_insert(&tree, 0, path.frames, path.depth),
                           cct_writer_intern(writer, CCT_OPERATIONS, &operation), 0);
        cct_row_count(row, CCT_KERNEL, 1, 0, 0);
    }
    writers_left--;
    return NULL;
}

static int64_t read_launches(void)
{
    struct cct_profile profile = scratch_read();
    int64_t launches = 0;
    for (uint32_t i = 1; i < profile.counts[CCT_ROWS]; i++)
        launches += profile.rows[i].slots[CCT_SLOT_COUNT];
    cct_profile_free(&profile);
    return launches;
}

START_TEST(is_valid_at_every_moment_of_writing)
{
    struct cct_writer *writer = scratch_writer();
    pthread_t threads[2];
    writers_left = 2;
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, write_paths, writer);
    for (int64_t before = 0; writers_left > 0;) {
        int64_t launches = read_launches();
        ck_assert_int_ge(launches, before);
        before = launches;
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(read_launches(), 20 * (int64_t)PATHS);
}
END_TEST

static cct_handle any_context(struct cct_writer *writer)
{
    return cct_tree_insert(&(struct cct_tree){.writer = writer}, 0, &(cct_frame){1}, 1);
}

START_TEST(peak_shares_equal_a_snapshot_taken_at_the_peak)
{
    enum {
        ROWS = 12
    };
    struct cct_writer *writer = scratch_writer();
    struct cct_row *rows[ROWS];
    int64_t held[ROWS] = {0};
    int64_t at_peak[ROWS] = {0};
    int64_t level = 0;
    int64_t peak = 0;
    uint64_t seed = (uint64_t)_i << 32U;
    for (int i = 0; i < ROWS; i++)
        rows[i] = cct_writer_row(writer, CCT_ALLOC, any_context(writer), 0, 0);
    for (int step = 0; step < 40 << _i; step++) {
        uint32_t i = random_below(&seed, ROWS);
        int64_t change = random_below(&seed, 2) ? random_below(&seed, 1000) : -held[i] / 2;
        cct_row_hold(rows[i], &writer->gauges[CCT_DEVICE_MEMORY], change, NULL);
        held[i] += change;
        level += change;
        if (level > peak) {
            peak = level;
            memcpy(at_peak, held, sizeof held);
        }
    }
    struct cct_profile profile = scratch_read();
    ck_assert_int_eq(profile.gauges[CCT_DEVICE_MEMORY].peak, peak);
    for (int i = 0; i < ROWS; i++) {
        const struct cct_row *row = &profile.rows[i + 1];
        ck_assert_int_eq(row->slots[CCT_SLOT_LEVEL], held[i]);
        struct cct_row_metrics metrics;
        int64_t share = 0;
        cct_row_metrics(&metrics, &profile, row, false);
        cct_row_combine(&metrics, row, profile.builtins[CCT_M_PEAK_BYTES], CCT_SUM, &share);
        ck_assert_int_eq(share, at_peak[i]);
    }
}
END_TEST

START_TEST(a_string_may_span_chunks)
{
    static char name[600 * 1024];
    memset(name, 'x', sizeof name - 1);
    struct cct_writer *writer = scratch_writer();
    cct_string id = cct_writer_string(writer, name).id;
    ck_assert_uint_eq(cct_writer_string(writer, name).id, id);
    ck_assert(strcmp(scratch_read().strings + id, name) == 0);
}
END_TEST

START_TEST(never_takes_a_name_in_use)
{
    struct cct_writer second;
    cct_writer_property(scratch_writer(), "owner", "first");
    ck_assert_int_eq(cct_writer_create(&second, scratch_path, 0), -EEXIST);
    struct cct_profile profile = scratch_read();
    ck_assert_str_eq(cct_profile_property(&profile, "owner"), "first");
}
END_TEST

START_TEST(a_size_limit_stops_growth_without_a_signal)
{
    struct cct_tree tree = {.writer = scratch_writer()};
    struct rlimit limit = {1 << 20, RLIM_INFINITY};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    cct_frame stored = 0;
    while (cct_tree_insert(&tree, 0, &stored, 1))
        stored++;
    ck_assert_int_eq(tree.writer->store.error, EFBIG);
    ck_assert_uint_eq(cct_tree_insert(&tree, 0, &(cct_frame){0}, 1), 1);
    ck_assert_uint_eq(scratch_read().counts[CCT_FRAMES], stored + 1);
}
END_TEST

void add_writer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_distinct_prefix_has_exactly_one_handle, 0, 2);
    tcase_add_test(tests, is_valid_at_every_moment_of_writing);
    tcase_add_loop_test(tests, peak_shares_equal_a_snapshot_taken_at_the_peak, 0, 5);
    tcase_add_test(tests, a_string_may_span_chunks);
    tcase_add_test(tests, never_takes_a_name_in_use);
    tcase_add_test(tests, a_size_limit_stops_growth_without_a_signal);
}
