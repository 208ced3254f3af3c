/* The reader accepts what later writers may add, and survives damage. */
#include "test/unit/suites.h"

#include "cct/format/row.h"
#include "cct/write/tree.h"
#include "lib/analysis/load/load.h"
#include "lib/analysis/tree/call_paths.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static struct cct_writer *small_profile(void)
{
    struct cct_writer *writer = scratch_writer();
    struct cct_tree tree = {.writer = writer};
    struct cct_module module = {.path = cct_writer_string(writer, "absent.so").id};
    struct cct_operation operation = {cct_writer_string(writer, "<gpu kernel>").id, 0,
                                      cct_writer_string(writer, "_Z4axpyPf").id, 0};
    uint32_t index = cct_writer_intern(writer, CCT_MODULES, &module);
    for (uint64_t i = 0; i < 5; i++) {
        cct_frame frames[] = {cct_make_frame(CCT_MARKER_THREAD, 0), cct_make_frame(index, i)};
        enum cct_kind kind = i ? CCT_KERNEL : CCT_ALLOC;
        cct_row_count(cct_writer_row(writer, kind, cct_tree_insert(&tree, 0, frames, 2),
                                     cct_writer_intern(writer, CCT_OPERATIONS, &operation), 0),
                      kind, 10, 0, 0);
    }
    cct_writer_finish(writer);
    return writer;
}

static int64_t total_of(const char *metric)
{
    struct run run;
    struct cct_error error;
    bool loaded = run_load(&run, scratch_path, NULL, &error);
    ck_assert_msg(loaded, "%s", error.text);
    ck_assert_uint_ne(run_metric(&run, metric), 0);
    int64_t total = run_total(&run, run_metric(&run, metric));
    run_free(&run);
    return total;
}

static void expect_refusal(const char *cause)
{
    struct cct_profile profile;
    struct cct_error error;
    ck_assert(!cct_profile_read(&profile, (struct cct_place){scratch_path, 0}, &error));
    ck_assert_msg(strstr(error.text, cause), "%s", error.text);
}

START_TEST(metrics_and_attributes_added_during_a_run_are_read)
{
    struct cct_writer *writer = small_profile();
    struct cct_layout layout = {
        .metrics = {
            cct_writer_metric(writer, &(struct cct_metric_info){"least", "", .combine = CCT_MIN}),
            CCT_M_LAUNCHES}};
    struct cct_row row = {.context = 2, .layout = cct_writer_intern(writer, CCT_LAYOUTS, &layout)};
    for (int64_t i = 0; i < 2; i++) {
        struct cct_attribute attribute = {row.attributes, 999, (uint64_t)i};
        row.attributes = cct_writer_intern(writer, CCT_ATTRIBUTES, &attribute);
        row.slots[0] = 7 + i;
        row.slots[1] = 100;
        cct_store_append(&writer->store, CCT_ROWS, &row);
    }
    ck_assert_int_eq(total_of("least"), 7);
    ck_assert_int_eq(total_of("launches"), 240);
}
END_TEST

static void append_chunk(struct cct_writer *writer, struct cct_chunk chunk, const void *records)
{
    int fd = open(scratch_path, O_WRONLY | O_APPEND);
    ck_assert_int_eq(write(fd, &chunk, sizeof chunk), sizeof chunk);
    ck_assert_int_eq(write(fd, records, chunk.size - sizeof chunk),
                     (ssize_t)(chunk.size - sizeof chunk));
    close(fd);
    writer->store.header->size += chunk.size;
}

START_TEST(unknown_tables_and_longer_records_are_passed_over)
{
    struct cct_writer *writer = small_profile();
    uint64_t records[8] = {[4] = 0, [5] = 42, [6] = UINT64_MAX};
    append_chunk(writer, (struct cct_chunk){.table = 31, .record_size = 3, .size = 128}, records);
    append_chunk(writer,
                 (struct cct_chunk){.table = CCT_ATTRIBUTES, .record_size = 32, .size = 128},
                 records);
    writer->store.header->counts[CCT_ATTRIBUTES] = 2;
    ck_assert_uint_eq(scratch_read().attributes[1].value, 42);
    ck_assert_int_eq(total_of("launches"), 40);
}
END_TEST

START_TEST(a_newer_version_is_refused)
{
    small_profile()->store.header->version = CCT_PACKED_VERSION + 1;
    expect_refusal("newer gpucct");
}
END_TEST

START_TEST(a_changed_frame_is_noticed)
{
    cct_frame *end = (cct_frame *)small_profile()->store.cursors[CCT_FRAMES].next;
    end[-1] ^= 1;
    expect_refusal("damaged: trace");
}
END_TEST

START_TEST(every_cut_is_refused)
{
    off_t size = (off_t)small_profile()->store.header->size;
    for (size--; size >= 0; size -= size > 600 ? 509 : 1) {
        ck_assert_int_eq(truncate(scratch_path, size), 0);
        expect_refusal(size < CCT_MAGIC_SIZE ? "not a gpucct profile" : "cut off");
    }
}
END_TEST

static bool loads(void)
{
    struct run run;
    struct cct_error error = {""};
    bool loaded = run_load(&run, scratch_path, NULL, &error);
    if (loaded) {
        struct call_paths paths;
        ck_assert(call_paths_build(&paths, &run));
        call_paths_free(&paths);
    }
    ck_assert(loaded || strstr(error.text, scratch_path));
    run_free(&run);
    return loaded;
}

START_TEST(a_changed_byte_gives_a_result_or_an_error)
{
    uint32_t page_size = (uint32_t)sysconf(_SC_PAGESIZE);
    uint32_t pages = (uint32_t)(small_profile()->store.header->size / page_size);
    int fd = open(scratch_path, O_RDWR);
    uint64_t seed = 1;
    int refused = 0;
    for (int trial = 0; trial < 5000; trial++) {
        /* Headers and records are at the start of each page. */
        off_t at = (off_t)random_below(&seed, pages) * page_size + random_below(&seed, 450);
        unsigned char before;
        unsigned char after = (unsigned char)random_next(&seed);
        ck_assert(pread(fd, &before, 1, at) == 1 && pwrite(fd, &after, 1, at) == 1);
        refused += !loads();
        ck_assert(pwrite(fd, &before, 1, at) == 1);
    }
    ck_assert_int_gt(refused, 500);
    ck_assert(loads());
}
END_TEST

void add_reader_tests(TCase *tests)
{
    tcase_add_test(tests, metrics_and_attributes_added_during_a_run_are_read);
    tcase_add_test(tests, unknown_tables_and_longer_records_are_passed_over);
    tcase_add_test(tests, a_newer_version_is_refused);
    tcase_add_test(tests, a_changed_frame_is_noticed);
    tcase_add_test(tests, every_cut_is_refused);
    tcase_add_test(tests, a_changed_byte_gives_a_result_or_an_error);
}
