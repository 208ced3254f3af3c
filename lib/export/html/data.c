/*
 * Streams trees as columns of numbers, which a browser reads far faster than an object for each
 * node. Values are written once, by leaf, and each tree says where the leaves end in it.
 */
#include "lib/export/html/data.h"

#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/losses.h"
#include "lib/analysis/run/utilisation.h"
#include "lib/analysis/tree/creations.h"
#include "lib/export/common/changed_sources.h"
#include "lib/export/common/columns.h"
#include "lib/export/common/findings_json.h"
#include "lib/export/common/idle_json.h"
#include "lib/export/common/json.h"
#include "lib/export/html/excerpts.h"
#include "lib/export/html/kernels.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_LISTED = 200,
};

static uint32_t frame_of(struct page *page, const struct node *node)
{
    struct page_frame frame = {page_text(page, node->name), node->kind,
                               page_text(page, node->module), page_text(page, node->file),
                               node->file ? node->line : 0};
    return table_add(&page->frames.table, &frame);
}

/* Differences have fewer digits than the nodes' own numbers. */
static void write_tree(struct page *page, const char *before, const struct tree *tree)
{
    fprintf(page->out, "%s{\"up\":[0", before);
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        fprintf(page->out, ",%u", i - tree->nodes.at[i].parent);
    fputs("],\n\"frame\":[0", page->out);
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        fprintf(page->out, ",%u", frame_of(page, &tree->nodes.at[i]));
    fputs("],\n\"steps\":[0", page->out);
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++)
        fprintf(page->out, ",%" PRId64,
                (int64_t)tree->leaf_nodes[leaf] - tree->leaf_nodes[leaf - 1]);
    fputs("]}", page->out);
}

static void write_frames(struct page *page)
{
    for (uint32_t i = 0; i < page->frames.count; i++) {
        const struct page_frame *frame = &page->frames.at[i];
        fprintf(page->out, "%s[%u,%u,%u,%u,%u]", i ? "," : "[", frame->name, frame->kind,
                frame->module, frame->file, frame->line);
    }
    fputc(']', page->out);
}

/* For each leaf that has a value: how far it lies past the last such leaf, and the value. */
static void write_samples(struct page *page, const struct run *run, uint32_t metric)
{
    int64_t *values = run_leaf_values(run, metric);
    int64_t empty = cct_empty_value(run->metrics.at[metric].combine);
    page->failed |= !values;
    for (uint32_t leaf = 1, last = 0; values && leaf < run->leaves.count; leaf++) {
        if (values[leaf] == empty)
            continue;
        fprintf(page->out, "%s%u,%" PRId64, last ? "," : "", leaf - last, values[leaf]);
        last = leaf;
    }
    free(values);
}

static json_t *json_of_metric(const struct run *run, uint32_t id)
{
    const struct run_metric *metric = &run->metrics.at[id];
    const char *unit = metric->unit == CCT_UNIT_BYTES ? "bytes" : "ns";
    const char *extreme = metric->combine == CCT_MIN ? "min" : "max";
    return json_pack("{ss ss ss ss sI}", "name", metric->name, "description", metric->description,
                     "unit", metric->unit == CCT_UNIT_COUNT ? "count" : unit, "combine",
                     metric_adds_up(metric) ? "sum" : extreme, "total",
                     (json_int_t)run_total(run, id));
}

/* The leading one, and those that have a value anywhere. */
static void write_metrics(struct page *page, const struct run *run, uint32_t leading)
{
    bool *wanted = calloc(run->metrics.count, sizeof *wanted);
    page->failed |= !wanted;
    for (uint32_t i = 1; wanted && i < run->samples.count; i++)
        wanted[run->samples.at[i].metric] |= shown_value(run->samples.at[i].value) != 0;
    const char *separator = "";
    for (uint32_t id = 1; wanted && id < run->metrics.count; id++) {
        if (id != leading && (!wanted[id] || run->metrics.at[id].absent))
            continue;
        fputs(separator, page->out);
        page_json(page, "{\"about\":", json_of_metric(run, id));
        fputs(",\"samples\":[", page->out);
        write_samples(page, run, id);
        fputs("]}", page->out);
        separator = ",\n";
    }
    free(wanted);
}

static json_t *json_of_run(struct run *run, uint32_t leading)
{
    struct loss losses[LOSS_KINDS];
    list_losses(run, losses);
    json_t *lost = json_array();
    for (const struct loss *loss = losses; loss < losses + LOSS_KINDS; loss++) {
        if (loss->count)
            json_array_append_new(
                lost, json_pack("{sI ss}", "count", (json_int_t)loss->count, "text", loss->text));
    }
    json_t *facts = json_pack(
        "{ss sI sI sb sb ss? ss? so so ss ss sb}", "command", run->command, "processes",
        (json_int_t)run->processes, "unfinished", (json_int_t)run->unfinished, "complete",
        run_is_complete(run), "timeless", run->metrics.at[CCT_M_DEVICE_NS].absent, "ranks",
        run->options.ranks, "threads", run->options.threads, "losses", lost, "warnings",
        json_of_warnings(run), "metric", run->metrics.at[leading].name, "version", PACKAGE_VERSION,
        "may_share_devices", run_has_busy_time(run) && devices_may_be_shared(run));
    return json_with_members(facts, json_of_wall_time(run));
}

/* By the name of the function at which the threads start. */
static json_t *json_of_creations(struct run *run)
{
    json_t *object = json_object();
    for (uint32_t i = 1; i < run->thread_functions.count; i++) {
        const char *function = run->thread_functions.at[i].name;
        json_object_set_new(
            object, function,
            json_string(creation_words(&run->strings, creations_of(run, function))));
    }
    return object;
}

/* Of more than the page lists, the busiest. */
static json_t *json_of_devices(struct run *run)
{
    uint32_t count = device_count(run);
    uint32_t *order = devices_by_work(run);
    json_t *list = order ? json_array() : NULL;
    for (uint32_t i = 0; list && i < count && i < MAX_LISTED; i++) {
        uint32_t place = count > LISTED_DEVICES ? order[i] : i + 1;
        const struct run_device *device = device_at(run, place);
        json_t *item = json_pack("{ss sI sI sI}", "description", device_description(run, device),
                                 "operations", (json_int_t)device->values[CCT_M_OPERATIONS], "ns",
                                 (json_int_t)device->values[CCT_M_DEVICE_NS], "peak_bytes",
                                 (json_int_t)device->peak_bytes);
        uint32_t index = run->listed_devices.at[place];
        item = json_with_members(item, json_of_busy_time(run, index));
        json_array_append_new(list, json_with_device(item, run, index));
    }
    free(order);
    return json_pack("{sI so}", "count", (json_int_t)count, "listed", list);
}

static bool have_same_names(const struct tree *a, const struct tree *b)
{
    bool same = a->nodes.count == b->nodes.count;
    for (uint32_t i = 1; same && i < a->nodes.count; i++)
        same = a->nodes.at[i].name == b->nodes.at[i].name;
    return same;
}

static void write_members(struct page *page, const struct export_request *request)
{
    uint32_t leading = leading_metric(request);
    warn_of_changed_sources(request->run, request->unfolded);
    page_json(page, "\"run\":", json_of_run(request->run, leading));
    page_json(page, ",\n\"creations\":", json_of_creations(request->run));
    page_json(page, ",\n\"devices\":", json_of_devices(request->run));
    fputs(",\n\"metrics\":[", page->out);
    write_metrics(page, request->run, leading);
    write_tree(page, "],\n\"tree\":", request->tree);
    if (!have_same_names(request->unfolded, request->tree))
        write_tree(page, ",\n\"unfolded\":", request->unfolded);
    if (!have_same_names(request->folded, request->tree))
        write_tree(page, ",\n\"answered\":", request->folded);
    fputs(",\n\"frames\":", page->out);
    write_frames(page);
    fputs(",\n\"source\":", page->out);
    write_excerpts(page);
    fputs(",\n\"texts\":", page->out);
    page_write_texts(page);
}

/* The page takes their paths from the tree, so one frame of each is enough. */
static bool write_findings(struct page *page, const struct export_request *request,
                           struct cct_error *error)
{
    struct findings_request asked = {request->run, request->folded, .items = MAX_LISTED,
                                     .depth = 1};
    page_json(page, "\"memory\":", json_of_memory_view(&asked, error));
    if (!page->failed)
        page_json(page, ",\n\"advice\":", json_of_advice(&asked, error));
    if (page->failed)
        return false;
    page_json(page, ",\n\"idle\":", json_of_idle_view(&asked));
    page_json(page, ",\n\"kernels\":", json_of_kernel_table(&asked));
    fprintf(page->out, ",\n\"maxListed\":%d,\n", MAX_LISTED);
    return !page->failed || cct_fail(error, "out of memory");
}

bool write_page_data(FILE *out, const struct export_request *request, struct cct_error *error)
{
    struct page page = {.out = out, .run = request->run};
    fputc('{', out);
    if (!write_findings(&page, request, error))
        return false;
    bool whole = TABLE_INIT(page.texts, text) && TABLE_INIT(page.frames, line);
    if (whole)
        write_members(&page, request);
    fputc('}', out);
    whole = whole && !page.failed && !page.texts.table.failed && !page.frames.table.failed;
    table_free(&page.frames.table);
    table_free(&page.texts.table);
    return whole || cct_fail(error, "out of memory");
}
