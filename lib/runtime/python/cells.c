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

/* IPython's count of the cells that it had run, as a new string; or NULL. */
static void *number_of(const char *file)
{
    static const char *const route[] = {"get_ipython", "__self__", "compile", "_filename_map"};
    void *builtins = python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "builtins");
    void *object = builtins ? python.Py_BuildValue("O", builtins) : NULL;
    for (size_t i = 0; object && i < sizeof route / sizeof *route; i++) {
        void *owner = object;
        object = python.PyObject_GetAttrString(owner, route[i]);
        python.Py_DecRef(owner);
    }
    void *number = object ? python.PyObject_CallMethod(object, "__getitem__", "(s)", file) : NULL;
    void *text = number ? python.PyObject_CallMethod(number, "__repr__", NULL) : NULL;
    python.Py_DecRef(number);
    python.Py_DecRef(object);
    return text;
}

/* Consumes `string`, which may be NULL. */
static void store_text(const char *prefix, const char *file, void *string)
{
    const char *text = string ? python.PyUnicode_AsUTF8(string) : NULL;
    char key[PATH_MAX];
    if (text && strlen(text) <= LARGEST_CELL &&
        snprintf(key, sizeof key, "%s%s", prefix, file) < PATH_MAX)
        cct_writer_property(process_writer(), key, text);
    python.Py_DecRef(string);
    python.PyErr_Clear();
}

/* A forked child inherits the call, but not the profile. */
static int store_cell(void *file)
{
    if (process_writer() && python.Py_IsInitialized()) {
        store_text(CCT_PYTHON_CELL, file, number_of(file));
        store_text(CCT_PYTHON_SOURCE, file, source_of(file));
    }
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
        python.Py_AddPendingCall(store_cell, (void *)file.text) == 0) {
        cct_lock(&cells()->lock);
        cct_map_put(&cells()->requested, file.id, 0, (struct cct_map_value){.id = 1});
        cct_unlock(&cells()->lock);
    }
    return true;
}
