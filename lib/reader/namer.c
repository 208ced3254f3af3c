/* Names one profile's handles as reports do, but gives namesakes the name that they share. */
#include "lib/common/plugin/namer.h"

#include "lib/analysis/merge/merge.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/symbols/stored_names.h"
#include "lib/analysis/tree/call_paths.h"
#include "lib/common/elf/export.h"

#include <errno.h>
#include <stdlib.h>

struct namer {
    struct run run;
    struct merge merge;
    struct call_paths paths;
    struct path_builder *builder;
    /* The frames of the handle that was last asked about. */
    TABLE_OF(gpucct_frame_t) frames;
    cct_handle handle;
};

static void close_namer(struct namer *namer)
{
    path_builder_close(namer->builder);
    call_paths_free(&namer->paths);
    merge_end(&namer->merge);
    run_free(&namer->run);
    table_free(&namer->frames.table);
    free(namer);
}

static struct namer *open_namer(const struct cct_profile *profile, bool is_own)
{
    struct namer *namer = calloc(1, sizeof *namer);
    if (!namer)
        return NULL;
    if (run_init(&namer->run, &(struct run_options){.is_own = is_own}) &&
        LIST_INIT(namer->frames)) {
        stored_names_load(&namer->run,
                          (struct cct_place){profile->mapping.path, profile->mapping.offset});
        merge_begin(&namer->merge, &namer->run, profile);
        namer->builder = path_builder_open(&namer->paths, &namer->run);
    }
    if (namer->builder)
        return namer;
    close_namer(namer);
    return NULL;
}

/* A node has the line that calls it, and a frame the line in it. */
static void list_frames(struct namer *namer, struct context_place place)
{
    const struct node *nodes = namer->paths.tree.nodes.at;
    namer->frames.count = 1;
    for (bool calls_stub = false; place.node;) {
        const struct node *node = &nodes[place.node];
        /* nvcc's first stub for a launch has the kernel's own name. A label would depend on which
         * handles were asked about before. */
        gpucct_frame_t frame = {sizeof frame,
                                plain_name(&namer->run, node->name),
                                node->module ? node->module : "",
                                place.file ? place.file : "",
                                place.line,
                                calls_stub || node->kind == NODE_API || node->kind == NODE_STUB};
        table_add(&namer->frames.table, &frame);
        calls_stub = node->kind == NODE_STUB;
        place = place_of_call(node);
    }
}

static int frames_of(struct namer *namer, cct_handle handle, const gpucct_frame_t **frames)
{
    struct cct_error error;
    if (handle != namer->handle) {
        if (!merge_catch_up(&namer->merge, &error))
            return -ENOMEM;
        uint32_t context = merge_context(&namer->merge, handle);
        if (!path_builder_catch_up(namer->builder))
            return -ENOMEM;
        list_frames(namer, namer->paths.places[context]);
        namer->handle = handle;
    }
    *frames = namer->frames.at + 1;
    return namer->frames.table.failed ? -ENOMEM : (int)namer->frames.count - 1;
}

EXPORTED const struct namer_functions gpucct_private_namer = {open_namer, close_namer, frames_of};
