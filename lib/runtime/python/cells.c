/* Notebooks put each cell into Python's linecache, which only a pending call may read. */
#include "lib/runtime/python/cells.h"

#include "cct/format/python_files.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/python/interpreter.h"

#include <stdio.h>

enum {
    /* An entry of linecache is a size, a time, the lines and a name. */
    ENTRY_LINES = 2,
    LARGEST_CELL = 1 << 20,
};

struct cells {
    struct cct_lock lock;
    struct cct_map requested;
};

PROCESS_LOCAL(struct cells, cells)

/* A new reference, or NULL. */
static void *source_of(const char *file)
{
    void *module = python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "linecache");
    void *cache = module ? python.PyObject_GetAttrString(module, "cache") : NULL;
    void *entry = cache ? python.PyObject_CallMethod(cache, "get", "(s)", file) : NULL;
    void *lines = entry ? python.PySequence_GetItem(entry, ENTRY_LINES) : NULL;
    void *nothing = lines ? python.Py_BuildValue("s", "") : NULL;
    void *source = nothing ? python.PyObject_CallMethod(nothing, "join", "(O)", lines) : NULL;
    python.Py_DecRef(nothing);
    python.Py_DecRef(lines);
    python.Py_DecRef(entry);
    python.Py_DecRef(cache);
    return source;
}

static int store_source(void *file)
{
    /* A forked child inherits the call, but not the profile. */
    void *source = process_writer() && python.Py_IsInitialized() ? source_of(file) : NULL;
    const char *text = source ? python.PyUnicode_AsUTF8(source) : NULL;
    char key[PATH_MAX];
    if (text && strlen(text) <= LARGEST_CELL &&
        snprintf(key, sizeof key, CCT_PYTHON_SOURCE "%s", (const char *)file) < PATH_MAX)
        cct_writer_property(process_writer(), key, text);
    python.Py_DecRef(source);
    python.PyErr_Clear();
    return 0;
}

bool cells_keep(struct cct_text file)
{
    if (!cct_is_python_cell(file.text))
        return false;
    cct_lock(&cells()->lock);
    bool is_new = !cct_map_find(&cells()->requested, file.id, 0);
    cct_unlock(&cells()->lock);
    /* Outside the lock, since the interpreter may let go of the GIL to take a lock of its own. */
    if (is_new && python.Py_IsInitialized() &&
        python.Py_AddPendingCall(store_source, (void *)file.text) == 0) {
        cct_lock(&cells()->lock);
        cct_map_put(&cells()->requested, file.id, 0, (struct cct_map_value){.id = 1});
        cct_unlock(&cells()->lock);
    }
    return true;
}
