/* A call graph for Graphviz, in which what is hot is red, large and thick. */
#include "lib/analysis/util/human.h"
#include "lib/analysis/util/utf8.h"
#include "lib/export/common/clip.h"
#include "lib/export/common/columns.h"
#include "lib/export/dot/call_graph.h"

#include <inttypes.h>
#include <sys/param.h>

#define SIGNATURE "digraph gpucct {"

/* In bytes: a label is read at a glance, and Graphviz refuses strings past 16 KB. */
enum {
    MAX_LABEL = 160,
    SHORT_LINE = 32,
    LONG_LINE = 64,
};

struct drawing {
    FILE *out;
    struct run *run;
    const struct run_metric *metric;
    /* The value that is drawn hottest. */
    int64_t full;
};

/* Graphviz expands both backslashes and HTML's entities. */
static void write_name(const struct drawing *drawing, const char *name)
{
    size_t column = 0;
    for (const char *at = clip_name(&drawing->run->strings, name, MAX_LABEL); *at; at++, column++) {
        if ((column >= SHORT_LINE && at[-1] == ' ') || (column >= LONG_LINE && utf8_can_cut(at))) {
            fputs("\\n", drawing->out);
            column = 0;
        }
        if (*at == '&')
            fputs("&amp;", drawing->out);
        else
            fprintf(drawing->out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
}

static void write_value(const struct drawing *drawing, int64_t value)
{
    if (drawing->metric->unit == CCT_UNIT_COUNT)
        fprintf(drawing->out, "%" PRId64, value);
    else
        fputs(human_value(value, drawing->metric->unit).text, drawing->out);
}

/* From 0 to 1, even where a program's own metric has negative values. */
static double heat(const struct drawing *drawing, int64_t value)
{
    return value > 0 ? (double)value / (double)drawing->full : 0;
}

static void write_vertex(const struct drawing *drawing, uint32_t id, const struct vertex *vertex)
{
    static const char *const shapes[] = {[NODE_RANGE] = ", shape=tab",
                                         [NODE_API] = ", style=\"filled,rounded\"",
                                         [NODE_PLACEHOLDER] = ", shape=ellipse",
                                         [NODE_KERNEL] = ", shape=box3d"};
    int64_t value = vertex->inclusive.value;
    int64_t total = drawing->metric->total;
    fprintf(drawing->out, "    n%u [label=\"", id);
    write_name(drawing, vertex->name);
    fputs("\\n", drawing->out);
    write_value(drawing, value);
    if (metric_adds_up(drawing->metric) && total > 0)
        fprintf(drawing->out, " (%.1f%%)", 100 * (double)value / (double)total);
    fprintf(drawing->out, "\", fontsize=%.0f, fillcolor=\"0.04 %.2f 1\"%s];\n",
            11 + 7 * heat(drawing, value), 0.03 + 0.57 * heat(drawing, value),
            shapes[vertex->kind] ? shapes[vertex->kind] : "");
}

static void write_edge(const struct drawing *drawing, const struct edge *edge)
{
    double hot = heat(drawing, edge->inclusive.value);
    fprintf(drawing->out, "    n%u -> n%u [label=\" ", edge->caller, edge->callee);
    write_value(drawing, edge->inclusive.value);
    fprintf(drawing->out, "\", penwidth=%.2f, weight=%.0f%s];\n", 1 + 5 * hot, 1 + 20 * hot,
            edge->indirect ? ", style=dashed" : "");
}

/* Returns what the graph leaves out, or NULL. */
static const char *omissions(struct run *run, const struct call_graph *graph)
{
    uint32_t kept_edges = 0;
    for (uint32_t i = 1; i < graph->edges.count; i++)
        kept_edges += graph->edges.at[i].kept;
    uint32_t vertices = graph->vertices.count - 1;
    if (vertices <= MAX_VERTICES && kept_edges + 1 == graph->edges.count)
        return NULL;
    return pool_format(&run->strings,
                       "the graph has the hottest %u of %u nodes, and %u of %u edges between them",
                       MIN(vertices, MAX_VERTICES), vertices, kept_edges, graph->edges.count - 1);
}

static void write_title(const struct drawing *drawing, const char *omitted)
{
    fputs("    label=\"", drawing->out);
    write_name(drawing, drawing->run->command);
    fputs("\\n", drawing->out);
    write_name(drawing, drawing->metric->name);
    fputs(": ", drawing->out);
    write_value(drawing, shown_value(drawing->metric->total));
    if (!run_is_complete(drawing->run))
        fputs("\\nthe profile is incomplete", drawing->out);
    fprintf(drawing->out, "%s%s\";\n", omitted ? "\\n" : "", omitted ? omitted : "");
}

static void write_graph(struct drawing *drawing, const struct call_graph *graph)
{
    for (uint32_t i = 1; i < graph->vertices.count; i++)
        drawing->full = MAX(drawing->full, graph->vertices.at[i].inclusive.value);
    for (uint32_t i = 1; i < graph->edges.count; i++)
        drawing->full = MAX(drawing->full, graph->edges.at[i].inclusive.value);
    const char *omitted = omissions(drawing->run, graph);
    if (omitted)
        run_warn(drawing->run, omitted);
    /* The limits bound the layout's time where many functions call each other. */
    fputs(SIGNATURE "\n    graph [fontname=Helvetica, labelloc=t, nslimit=5, mclimit=0.5];\n"
                    "    node [fontname=Helvetica, shape=box, style=filled];\n"
                    "    edge [fontname=Helvetica, fontsize=10, color=gray35];\n",
          drawing->out);
    write_title(drawing, omitted);
    for (uint32_t i = 1; i < graph->vertices.count; i++) {
        if (graph->vertices.at[i].kept)
            write_vertex(drawing, i, &graph->vertices.at[i]);
    }
    for (uint32_t i = 1; i < graph->edges.count; i++) {
        if (graph->edges.at[i].kept)
            write_edge(drawing, &graph->edges.at[i]);
    }
    fputs("}\n", drawing->out);
}

static bool write_dot(FILE *out, const struct export_request *request, struct cct_error *error)
{
    struct run *run = request->run;
    uint32_t metric = leading_metric(request);
    warn_if_zero(run, metric);
    struct call_graph graph;
    bool built = call_graph_build(&graph, request->tree, metric);
    if (built)
        write_graph(&(struct drawing){out, run, &run->metrics.at[metric], 1}, &graph);
    call_graph_free(&graph);
    return (built && !run->strings.failed) || cct_fail(error, "out of memory");
}

const struct exporter dot_exporter = {
    .name = "dot",
    .summary = "a call graph of the hottest functions and kernels, for Graphviz",
    .kind.signature = SIGNATURE,
    .ending = ";\n}\n",
    .write = write_dot,
};
