/* Judges by paths alone, so that a profile folds alike on every machine. */
#include "lib/analysis/tree/libraries.h"

#include "cct/base/words.h"
#include "cct/format/python_files.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/symbols/generated_frames.h"
#include "lib/analysis/tree/frameworks.h"
#include "lib/analysis/util/construct_name.h"
#include "lib/analysis/util/demangle.h"

#include <stdlib.h>
#include <string.h>

/* An installer's script in bin only calls the package. */
static bool is_own_code(const struct run_location *location)
{
    return location->origin == CODE_OWN &&
           (strchr(location->module, '.') || !strstr(location->file, "/bin/") ||
            strcmp(location->function, "<module>") != 0);
}

/* After `python -m venv .`, the environment's lib is also the project's. */
static bool has_own_code_under(const struct run *run, const char *directory, size_t length)
{
    for (uint32_t i = 1; i < run->locations.count; i++) {
        const struct run_location *location = &run->locations.at[i];
        if (is_own_code(location) && strncmp(location->file, directory, length) == 0)
            return true;
    }
    return false;
}

/* The lib directory of a Python installation, in which conda and Spack put native libraries. */
static bool is_beside_python(const struct run *run, const char *path)
{
    for (uint32_t i = 1; i < run->locations.count; i++) {
        const char *file = run->locations.at[i].file;
        const char *python = strstr(file, "/lib/python3");
        size_t prefix = python ? (size_t)(python - file) + strlen("/") : 0;
        if (python && strncmp(path, file, prefix + strlen("lib/")) == 0)
            return !has_own_code_under(run, file, prefix);
    }
    return false;
}

static bool is_installed(const struct run *run, const char *path)
{
    static const char *const system[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
    bool found = cct_python_library_part(path) || run_package_part(run, path) ||
                 strstr(path, "/torchinductor_") || strstr(path, "/__triton_launcher") ||
                 cct_starts_with(basename(path), "libffi");
    for (size_t i = 0; i < sizeof system / sizeof *system; i++)
        found |= cct_starts_with(path, system[i]);
    return found || is_beside_python(run, path);
}

/* multiprocessing starts its workers with `python -c`. */
static cct_frame find_worker_start(const struct run *run)
{
    for (uint32_t i = 1; i < run->contexts.count; i++) {
        const struct run_context *caller = &run->contexts.at[run->contexts.at[i].parent];
        const struct run_location *called = run_location_of(run, run->contexts.at[i].frame);
        const struct run_location *calling = run_location_of(run, caller->frame);
        if (called && calling && calling->origin == CODE_GENERATED &&
            (strcmp(called->module, "multiprocessing/spawn.py") == 0 ||
             strcmp(called->module, "multiprocessing/forkserver.py") == 0))
            return caller->frame;
    }
    return 0;
}

struct candidate {
    const char *package;
    uint32_t leaves;
};

/* The package with which most paths begin. */
static bool find_application(struct libraries *libraries)
{
    const struct run *run = libraries->run;
    TABLE_OF(struct candidate) candidates;
    uint32_t *first = calloc(run->contexts.count, sizeof *first);
    bool whole = TABLE_INIT(candidates, package) && first;
    for (uint32_t i = 1; whole && i < run->contexts.count; i++) {
        const struct run_location *location = run_location_of(run, run->contexts.at[i].frame);
        first[i] = first[run->contexts.at[i].parent];
        if (!first[i] && location && location->origin >= CODE_INSTALLED &&
            run->contexts.at[i].frame != libraries->worker_start)
            first[i] = table_add(&candidates.table, &(struct candidate){location->package, 0});
    }
    for (uint32_t i = 1; whole && i < run->leaves.count; i++)
        candidates.at[first[run->leaves.at[i].context]].leaves++;
    for (uint32_t i = 1, most = 0; whole && i < candidates.count; i++) {
        if (candidates.at[i].leaves > most) {
            most = candidates.at[i].leaves;
            libraries->application = candidates.at[i].package;
        }
    }
    whole &= !candidates.table.failed;
    table_free(&candidates.table);
    free(first);
    return whole;
}

bool libraries_find(struct libraries *libraries, const struct run *run)
{
    *libraries = (struct libraries){run, calloc(run->modules.count, sizeof(bool)), NULL, 0};
    if (!libraries->modules || run->locations.count == 1)
        return libraries->modules != NULL;
    libraries->worker_start = find_worker_start(run);
    for (uint32_t i = 1; i < run->modules.count; i++)
        libraries->modules[i] = is_installed(run, run->modules.at[i].path);
    for (uint32_t i = 1; i < run->locations.count; i++) {
        if (is_own_code(&run->locations.at[i]))
            return true;
    }
    return find_application(libraries);
}

void libraries_free(struct libraries *libraries)
{
    free(libraries->modules);
}

static bool is_python_library(const struct libraries *libraries, const struct node *node,
                              bool is_called_by_library)
{
    const struct run_location *location = run_location_of(libraries->run, node->frame);
    if (libraries->run->locations.count == 1)
        return false;
    if (location && node->frame == libraries->worker_start)
        return true;
    if (location)
        return location->origin != CODE_OWN && location->package != libraries->application &&
               (location->origin != CODE_GENERATED || is_called_by_library);
    if (is_python_layer(plain_name(libraries->run, node->name)))
        return true;
    if (cct_frame_has_module(node->frame) && !is_generated_frame(libraries->run, node->frame))
        return libraries->modules[cct_frame_module(node->frame)];
    /* An address in a JIT's code, or a function that ended in a jump and left no frame. */
    return node->kind == NODE_ADDRESS || is_called_by_library;
}

/* A C++ program may have a namespace core of its own. */
static bool is_in_rust_runtime(const struct run *run, const char *name)
{
    const char *symbol =
        is_rust_runtime(name) ? namesakes_find(run, name, false)->definition.signature : NULL;
    return symbol && is_rust_symbol(symbol);
}

/* A region or a task is folded with the function that has it. */
bool is_library_node(const struct libraries *libraries, const struct node *node,
                     bool is_called_by_library)
{
    if (!node_kind_is_frame(node->kind))
        return false;
    if (node->parent && is_called_by_library && is_construct(node->name))
        return true;
    bool is_python = run_location_of(libraries->run, node->frame) != NULL;
    return (!is_python && is_framework(node->name, node->module)) ||
           (is_called_by_library && is_framework_helper(node->name)) ||
           is_in_rust_runtime(libraries->run, node->name) ||
           is_python_library(libraries, node, is_called_by_library);
}

/* A decorator's wrapper is a local function, or before 3.11 only has one of the usual names. */
bool is_public_frame(const struct run *run, const struct node *node)
{
    const struct run_location *location = run_location_of(run, node->frame);
    if (!location)
        return cct_starts_with(node->name, "at::_ops::") || is_python_wrapper(node->name);
    const char *name = location->own_name;
    bool is_special = cct_starts_with(name, "__") && strcmp(name + strlen(name) - 2, "__") == 0;
    return location->origin == CODE_INSTALLED && (name[0] != '_' || is_special) &&
           !strchr(location->function, '<') && !strstr(name, "wrap") &&
           !cct_starts_with(name, "decorate") && strcmp(name, "inner") != 0;
}
