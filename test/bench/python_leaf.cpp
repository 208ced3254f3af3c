// The leaf of bench-python's stacks. It releases the GIL, as a launch does, and then takes the path
// in the way that was chosen.
#include <Python.h>

#include <frameobject.h>
#include <gpucct/gpucct.h>

#include <algorithm>
#include <string>
#include <vector>

namespace
{

// As python_work.py numbers them.
enum method {
    NOTHING,
    GPUCCT,
    WALK,
    LABELS,
    EXTRACT_STACK
};

long chosen;
PyObject *extract_stack;
volatile size_t sink;

// Gives each frame's file, function and line to `visit`, from the innermost.
template <typename Visit> void walk(Visit visit)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyFrameObject *frame = PyEval_GetFrame();
    for (Py_XINCREF(frame); frame;) {
        PyCodeObject *code = PyFrame_GetCode(frame);
        visit(PyUnicode_AsUTF8(code->co_filename), PyUnicode_AsUTF8(code->co_name),
              PyFrame_GetLineNumber(frame));
        Py_DECREF(code);
        PyFrameObject *inner = frame;
        frame = PyFrame_GetBack(inner);
        Py_DECREF(inner);
    }
    PyGILState_Release(gil);
}

// The least that a walk can cost: it keeps nothing.
void only_walk()
{
    walk([](const char *file, const char *function, int line) { sink = *file + *function + line; });
}

// As Proton does, before it looks the path up in its tree: a label for each frame, outermost first.
void make_labels()
{
    std::vector<std::string> labels;
    walk([&](const char *file, const char *function, int line) {
        labels.push_back(std::string(file) + ":" + function + "@" + std::to_string(line));
    });
    std::reverse(labels.begin(), labels.end());
    sink = labels.size();
}

void call_extract_stack()
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *stack = PyObject_CallNoArgs(extract_stack);
    if (!stack)
        abort();
    Py_DECREF(stack);
    PyGILState_Release(gil);
}

PyObject *event(PyObject *, PyObject *)
{
    gpucct_handle_t handle = GPUCCT_NO_CONTEXT;
    PyThreadState *state = PyEval_SaveThread();
    if (chosen == GPUCCT)
        handle = gpucct_context();
    else if (chosen == WALK)
        only_walk();
    else if (chosen == LABELS)
        make_labels();
    else if (chosen == EXTRACT_STACK)
        call_extract_stack();
    PyEval_RestoreThread(state);
    sink = handle;
    Py_RETURN_NONE;
}

PyObject *choose(PyObject *, PyObject *arguments)
{
    if (!PyArg_ParseTuple(arguments, "lO", &chosen, &extract_stack))
        return nullptr;
    Py_RETURN_NONE;
}

// How many Python frames the last event's context has.
PyObject *python_depth(PyObject *, PyObject *)
{
    long count = 0;
    gpucct_frame_t frame = {sizeof frame};
    for (int i = 0; gpucct_frame(GPUCCT_SELF, sink, i, &frame) == 0; i++)
        count += std::string(frame.module).find(".py") != std::string::npos;
    return PyLong_FromLong(count);
}

PyMethodDef functions[] = {{"event", event, METH_O},
                           {"choose", choose, METH_VARARGS},
                           {"python_depth", python_depth, METH_NOARGS},
                           {}};
PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "leaf", nullptr, 0, functions, slots};

} // namespace

PyMODINIT_FUNC PyInit_leaf()
{
    return PyModuleDef_Init(&definition);
}
