/* Stores each frame's name in the profile, as a merged file does, so that no binary is needed. */
#include "test/analysis/made_run.h"

#include "cct/base/words.h"
#include "cct/format/row.h"
#include "cct/write/tree.h"
#include "lib/analysis/load/load.h"
#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/analysis/tree/call_paths.h"
#include "test/unit/suites.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECOND_THREAD "<thread> "

static const char *const calls[CCT_KIND_COUNT] = {[CCT_KERNEL] = "cudaLaunchKernel",
                                                  [CCT_COPY_H2D] = "cudaMemcpy",
                                                  [CCT_ALLOC] = "cudaMalloc",
                                                  [CCT_SYNC] = "cudaDeviceSynchronize"};

static cct_string string(struct cct_writer *writer, const char *text)
{
    return text ? cct_writer_string(writer, text).id : 0;
}

static cct_frame write_frame(struct cct_writer *writer, char *word)
{
    /* Equal words have equal ids, which can therefore stand for offsets. */
    uint64_t offset = string(writer, word);
    const char *library = strchr(word, '!') ? strsep(&word, "!") : "program";
    const char *function = strsep(&word, "@");
    bool named = function[0] != '?';
    struct cct_module module = {.path = string(writer, library)};
    struct cct_symbol symbol = {
        .frame = cct_make_frame(cct_writer_intern(writer, CCT_MODULES, &module),
                                named ? offset : strtoull(function + 1, NULL, 10)),
        .function = string(writer, function),
        .file = word ? string(writer, "a.c") : 0,
        .line = word ? (uint32_t)strtoul(word, NULL, 10) : 0,
        .named = named};
    ck_assert(cct_writer_intern(writer, CCT_SYMBOLS, &symbol));
    return symbol.frame;
}

static cct_handle write_path(struct cct_tree *tree, const char *path)
{
    bool is_second = cct_starts_with(path, SECOND_THREAD);
    path += is_second ? strlen(SECOND_THREAD) : 0;
    cct_frame frame = cct_make_frame(CCT_MARKER_THREAD, is_second);
    cct_handle root = cct_tree_insert(tree, 0, &frame, 1);
    frame = cct_make_frame(CCT_MARKER_UNATTRIBUTED, 0);
    if (strcmp(path, "<unattributed>") == 0)
        return cct_tree_insert(tree, root, &frame, 1);
    cct_handle context = root;
    char *copy = strdup(path);
    for (char *rest = copy; rest;) {
        char *word = strsep(&rest, " ");
        bool is_handover = strcmp(word, backward_marker) == 0;
        frame = is_handover ? cct_make_handover(CCT_BACKWARD, context)
                            : write_frame(tree->writer, word);
        context = cct_tree_insert(tree, is_handover ? root : context, &frame, 1);
    }
    free(copy);
    return context;
}

static struct cct_row *write_work(struct cct_tree *tree, const struct work *work,
                                  const struct cct_row *before)
{
    struct cct_writer *writer = tree->writer;
    struct cct_operation operation = {.placeholder =
                                          string(writer, cct_kinds[work->kind].placeholder),
                                      .api = string(writer, calls[work->kind]),
                                      .kernel = string(writer, work->kernel)};
    uint32_t attributes =
        work->traits ? cct_writer_attribute(writer, 0, CCT_TRAITS, work->traits) : 0;
    if (before && work->follows_launch)
        attributes = cct_writer_attribute(writer, attributes, CCT_SOURCE,
                                          cct_halves(before->operation, before->context));
    struct cct_row *row =
        cct_writer_row(writer, work->kind, write_path(tree, work->path),
                       cct_writer_intern(writer, CCT_OPERATIONS, &operation), attributes);
    cct_row_count(row, work->kind, work->count, work->count * work->bytes,
                  work->count * HOST_NS_PER_CALL);
    for (uint64_t i = 0; cct_kind_is_timed(work->kind) && i < work->count; i++)
        cct_row_time(row, work->kind, work->device_ns, 1);
    if (work->live_bytes)
        cct_row_hold(row, &writer->gauges[CCT_DEVICE_MEMORY], work->live_bytes, NULL);
    return row;
}

static void write_gaps(struct cct_writer *writer, struct made_gaps gaps,
                       const struct cct_row *owner, const struct cct_row *before)
{
    static const struct cct_layout layout = {.metrics = {CCT_M_BUSY_NS, CCT_M_GAPS, CCT_M_IDLE_NS,
                                                         CCT_M_HOST_LATE_NS,
                                                         CCT_M_IDLE_COMPILE_NS}};
    struct cct_row row = {owner->context,
                          owner->operation,
                          owner->attributes,
                          cct_writer_intern(writer, CCT_LAYOUTS, &layout),
                          {0, gaps.count, gaps.ns, gaps.host_late_ns, gaps.compile_ns}};
    if (before)
        row.attributes = cct_writer_attribute(writer, row.attributes, CCT_PRECEDING,
                                              cct_halves(before->operation, before->context));
    ck_assert(cct_writer_append(writer, CCT_ROWS, &row).records);
}

static void write_utilisation(struct cct_writer *writer, int64_t busy_ns, int64_t idle_ns)
{
    struct cct_header *header = writer->store.header;
    header->end_monotonic_ns = header->start_monotonic_ns + (uint64_t)(busy_ns + idle_ns);
    struct cct_utilisation record = {CCT_CUDA,
                                     0,
                                     (uint64_t)(busy_ns + idle_ns),
                                     0,
                                     header->start_monotonic_ns,
                                     (int64_t)header->end_monotonic_ns,
                                     {busy_ns}};
    ck_assert(cct_writer_append(writer, CCT_UTILISATION, &record).records);
}

struct tree made_tree(const struct work *list, enum ending ending)
{
    unlink(scratch_path);
    struct cct_tree tree = {.writer = scratch_writer()};
    TABLE_OF(const struct cct_row *) rows;
    ck_assert(LIST_INIT(rows));
    int64_t busy_ns = 0;
    int64_t idle_ns = 0;
    for (; list->path; list++) {
        const struct cct_row *row = write_work(&tree, list, rows.at[rows.count - 1]);
        ck_assert(table_add(&rows.table, &row));
        if (list->gaps.count)
            write_gaps(tree.writer, list->gaps, row, rows.at[list->gaps.after]);
        busy_ns += (int64_t)(list->count * list->device_ns);
        idle_ns += list->gaps.ns;
    }
    if (ending == FINISHED)
        cct_writer_finish(tree.writer);
    if (idle_ns)
        write_utilisation(tree.writer, busy_ns, idle_ns);

    struct run *run = malloc(sizeof *run);
    struct call_paths paths;
    struct cct_error error;
    bool loaded = run_load(run, scratch_path, &(struct run_options){.with_sites = true}, &error) &&
                  symbol_reader_load(run, scratch_path, &error);
    ck_assert_msg(loaded, "%s", error.text);
    ck_assert(call_paths_build(&paths, run));
    return call_paths_take_tree(&paths);
}

const char *path_text(const struct tree *tree, uint32_t node)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    tree_write_path(out, tree, node, true);
    fclose(out);
    return text;
}
