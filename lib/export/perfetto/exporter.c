/* A timeline as the JSON events that Perfetto opens. Only device operations are complete events. */
#include "lib/export/common/exporter.h"
#include "lib/export/perfetto/labels.h"
#include "lib/export/perfetto/tracks.h"

#include <inttypes.h>

#define SIGNATURE "{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"gpucct\""

enum {
    NS_PER_US = 1000
};

struct output {
    FILE *out;
    struct run *run;
    struct labels labels;
    struct tracks tracks;
    /* Times count from here: as doubles, Unix times would lose their nanoseconds. */
    uint64_t origin_ns;
    uint32_t next_pid;
    uint64_t flows;
};

static void write_time(FILE *out, const char *key, uint64_t ns)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / NS_PER_US, ns % NS_PER_US);
}

/* Leaves the event's object open. */
static void begin_event(const struct output *output, char phase, uint32_t track, uint64_t time_ns,
                        const char *category)
{
    fprintf(output->out, ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%u,\"tid\":%u", phase, category,
            output->tracks.pid, track);
    write_time(output->out, "ts", time_ns > output->origin_ns ? time_ns - output->origin_ns : 0);
}

static void end_with_path(FILE *out, const char *name, const struct label *label)
{
    fprintf(out, ",\"name\":%s,\"sf\":%u,\"args\":{\"path\":%s}}", name, label->node, label->path);
}

static void write_end(const struct output *output, uint32_t track, uint64_t time_ns,
                      const char *category, const char *name)
{
    begin_event(output, 'E', track, time_ns, category);
    fprintf(output->out, ",\"name\":%s}", name);
}

static void write_call(const struct timeline_call *call, void *data)
{
    struct output *output = data;
    const struct label *label = label_of(&output->labels, call->leaf);
    uint32_t track = track_of_thread(&output->tracks, call->thread);
    begin_event(output, 'B', track, call->start_ns, "call");
    end_with_path(output->out, label->call, label);
    /* An arrow can start only inside a slice. */
    write_end(output, track, call->end_ns + (call->end_ns == call->start_ns), "call", label->call);
}

static void write_range(const struct timeline_range *range, void *data)
{
    struct output *output = data;
    bool is_mark = range->kind == CCT_RANGE_MARK;
    const char *name = label_of_range(&output->labels, range->domain, range->name);
    uint32_t track = track_of_range(&output->tracks, range);
    begin_event(output, is_mark ? 'i' : 'B', track, range->start_ns, is_mark ? "mark" : "range");
    fprintf(output->out, ",\"name\":%s%s}", name,
            range->is_open ? ",\"args\":{\"unfinished\":true}" : "");
    if (!is_mark)
        write_end(output, track, range->end_ns, "range", name);
}

static void write_arrow(struct output *output, const struct timeline_work *work, uint32_t track)
{
    uint32_t thread = track_of_thread(&output->tracks, work->call.thread);
    begin_event(output, 's', thread, work->call.start_ns, "flow");
    fprintf(output->out, ",\"name\":\"call\",\"id\":%" PRIu64 "}", ++output->flows);
    begin_event(output, 'f', track, work->start_ns, "flow");
    fprintf(output->out, ",\"name\":\"call\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", output->flows);
}

static void write_work(const struct timeline_work *work, void *data)
{
    struct output *output = data;
    const struct label *label = label_of(&output->labels, work->leaf);
    bool is_kernel = output->labels.tree->nodes.at[label->node].kind == NODE_KERNEL;
    uint32_t track = track_of_work(&output->tracks, work);
    begin_event(output, 'X', track, work->start_ns, is_kernel ? "kernel" : "transfer");
    write_time(output->out, "dur", work->end_ns - work->start_ns);
    end_with_path(output->out, label->work, label);
    if (work->call.leaf)
        write_arrow(output, work, track);
}

/* What keeps a timeline from being whole, beside skipped files and unfinished processes. */
static const char *const gaps[CCT_LOSS_COUNT] = {
    [CCT_LOSS_DROPPED] = "operations dropped",
    [CCT_LOSS_DROPPED_RECORDS] = "device records dropped",
    [CCT_LOSS_SOURCE_FAILURES] = "failures to record",
    [CCT_LOSS_TIMELINE_DROPPED] = "records dropped from the trace",
};

static bool is_whole(const struct run *run)
{
    bool whole = run_is_complete(run);
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++)
        whole &= !gaps[loss] || run->losses[loss] == 0;
    return whole;
}

static void write_metadata(struct output *output)
{
    const struct run *run = output->run;
    fprintf(output->out, "\"metadata\":{\"complete\":%s,\"unfinished processes\":%u",
            is_whole(run) ? "true" : "false", run->unfinished);
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++) {
        if (gaps[loss])
            fprintf(output->out, ",\"%s\":%" PRIu64, gaps[loss], run->losses[loss]);
    }
    fputs(",\"skipped\":[", output->out);
    for (uint32_t i = 1; i < run->skipped.count; i++) {
        fputs(i > 1 ? "," : "", output->out);
        labels_write_text(&output->labels, output->out, run->skipped.at[i].text);
    }
    fputs("]}", output->out);
}

/* Not every viewer shows metadata, and all show this. */
static void write_process_name(struct output *output, const struct process_view *view)
{
    const struct run_process *process = view->process;
    struct string_pool *pool = &output->labels.pool;
    const char *rank = process->rank < 0 ? "" : pool_format(pool, "rank %d: ", process->rank);
    const char *program = pool_text(pool, cct_profile_property(view->profile, "program"));
    fprintf(output->out,
            ",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,\"args\":{\"name\":",
            output->next_pid);
    labels_write_text(&output->labels, output->out,
                      pool_format(pool, "%s%s (%s, pid %u)%s", rank, program, process->host,
                                  process->pid,
                                  is_whole(output->run) ? "" : " [the run is incomplete]"));
    fputs("}}", output->out);
}

static bool write_process(const struct process_view *view, void *data, struct cct_error *error)
{
    struct output *output = data;
    struct timeline_visitor visitor = {write_call, write_range, write_work, output};
    bool written =
        tracks_init(&output->tracks, output->out, output->run, &output->labels, output->next_pid) &&
        timeline_visit(view, &visitor, error);
    write_process_name(output, view);
    if (output->tracks.list.table.failed)
        written = cct_fail(error, "out of memory");
    output->next_pid += output->tracks.list.count;
    tracks_free(&output->tracks);
    return written;
}

static bool write_events(struct output *output, struct cct_error *error)
{
    fprintf(output->out, SIGNATURE ",\"pid\":1,\"args\":{\"start_unix_ns\":\"%" PRIu64 "\"}}",
            output->origin_ns);
    if (!processes_visit(output->run, write_process, output, error))
        return false;
    fputs("\n],\n", output->out);
    write_metadata(output);
    fputs(",\n\"displayTimeUnit\":\"ns\",\n\"stackFrames\":", output->out);
    labels_write_frames(&output->labels, output->out);
    fputs("}\n", output->out);
    return !output->labels.pool.failed || cct_fail(error, "out of memory");
}

static bool write_perfetto(FILE *out, const struct export_request *request, struct cct_error *error)
{
    struct timeline_bounds bounds;
    if (!timeline_find_bounds(request->run, &bounds, error))
        return false;
    if (bounds.end_ns == 0)
        return cct_fail(error, "this run has no trace; record one with `gpucct run --trace`");
    struct output output = {
        .out = out, .run = request->run, .origin_ns = bounds.start_ns, .next_pid = 1};
    bool written = labels_init(&output.labels, request->tree) ? write_events(&output, error)
                                                              : cct_fail(error, "out of memory");
    labels_free(&output.labels);
    return written;
}

const struct exporter perfetto_exporter = {
    .name = "perfetto",
    .summary = "the timeline of `gpucct run --trace`, as JSON for ui.perfetto.dev",
    .kind.signature = SIGNATURE,
    .ending = "}}\n",
    .write = write_perfetto,
};
