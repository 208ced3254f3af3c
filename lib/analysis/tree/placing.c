/* Tells the program's functions from CUDA's calls and nvcc's stubs, and gives each its label. */
#include "lib/analysis/tree/placing.h"

#include "cct/base/words.h"
#include "lib/analysis/run/namesakes.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_API_NAME = 64
};

/*
 * The name may have a version, a per-thread suffix, or the
 * arguments of a C++ wrapper template, and nothing else: cudaMallocLogged is the user's own.
 */
const char *cuda_function(const struct run *run, const char *name)
{
    char base[MAX_API_NAME];
    size_t length = strspn(name, "_");
    if (!cct_starts_with(name + length, "cuda"))
        return NULL;
    length += strcspn(name + length, "_<");
    const char *rest = name + length;
    if (cct_starts_with(rest, "_v") && isdigit((unsigned char)rest[2]))
        rest += 2 + strspn(rest + 2, "0123456789");
    if (cct_starts_with(rest, "_ptsz") || cct_starts_with(rest, "_ptds"))
        rest += strlen("_ptsz");
    if (length >= sizeof base || (*rest && (*rest != '<' || rest[strlen(rest) - 1] != '>')))
        return NULL;
    snprintf(base, sizeof base, "%.*s", (int)length, name);
    struct run_text key = {pool_find(&run->strings, base)};
    return table_find(&run->cuda_functions.table, &key) ? key.text : NULL;
}

static bool is_stub(const char *name)
{
    return strstr(name, "__device_stub_") || strcmp(name, "__cudaLaunchKernel_helper") == 0;
}

struct context_place descend(struct tree *tree, struct context_place from, const char *name,
                             const char *module, enum node_kind kind)
{
    struct node node = {name, module, from.file, from.line, from.node, kind, false, 0};
    return (struct context_place){.node = table_add(&tree->nodes.table, &node)};
}

struct context_place place_labelled(struct path_builder *builder, struct context_place place,
                                    uint32_t function, const char *module, enum node_kind kind)
{
    const char *label = builder->symbols.run->known.functions.at[function].label;
    place = descend(builder->tree, place, label ? label : "", module, kind);
    node_labels_note(&builder->labels, place.node, function);
    return place;
}

struct context_place place_function(struct path_builder *builder, struct context_place place,
                                    struct source_frame *source, const char *module,
                                    cct_frame frame)
{
    struct run *run = builder->symbols.run;
    const char *api = cuda_function(run, source->function);
    if (api)
        return descend(builder->tree, place, api, NULL, NODE_API);
    /* Stubs are defined in the compiler's temporary files, whose names tell nobody anything. */
    if (is_stub(source->function))
        return descend(builder->tree, place, source->function, module, NODE_STUB);
    const struct run_module *holder = run_module_of(run, frame);
    if (!source->index)
        source->index =
            namesakes_add(run, (struct named_function){source->function, module,
                                                       holder ? holder->identity : module,
                                                       .definition = source->definition});
    return place_labelled(builder, place, source->index, module, NODE_FUNCTION);
}

/* Packages are full of namesakes that no view shows, and every file has a <module>. */
struct context_place place_location(struct path_builder *builder, struct context_place place,
                                    cct_frame frame)
{
    struct tree *tree = builder->tree;
    struct run *run = builder->symbols.run;
    const struct run_location *location = run_location_of(run, frame);
    if (location->origin == CODE_OWN && location->function[0] != '<') {
        struct named_function function = {
            location->function, location->module, location->file,
            .definition = {pool_raw(&run->strings, ""), location->file, 0, CCT_LOCAL}};
        place = place_labelled(builder, place, namesakes_add(run, function), location->module,
                               NODE_FUNCTION);
    } else {
        place = descend(tree, place, location->function, location->module, NODE_FUNCTION);
    }
    if (!tree->nodes.at[place.node].frame)
        tree->nodes.at[place.node].frame = frame;
    return (struct context_place){location->file, location->line, place.node, false};
}
