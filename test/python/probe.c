/*
 * An extension module for the tests of Python frames. It captures paths, makes GPU calls, and puts
 * native frames between Python ones. A route is a pair of a function and its one argument.
 */
#include <Python.h>

#include <gpucct/gpucct.h>

#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    PATIENCE_MS = 20000
};

/* Told of each capture, and of each native frame of a route: see programs/oracle.py. */
static PyObject *observer;

static PyObject *observe(PyObject *Py_UNUSED(module), PyObject *object)
{
    Py_INCREF(object);
    observer = object;
    Py_RETURN_NONE;
}

static PyObject *context(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyLong_FromUnsignedLong(gpucct_context());
}

/* These two take any arguments, so that the interpreter itself can call them as hooks. */
static PyObject *capture(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyObject_CallMethod(observer, "captured", "sI", __func__, gpucct_context());
}

static PyObject *capture_released(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    PyThreadState *state = PyEval_SaveThread();
    gpucct_handle_t handle = gpucct_context();
    PyEval_RestoreThread(state);
    return PyObject_CallMethod(observer, "captured", "sI", __func__, handle);
}

/* Each frame's function, module, file and line, from the outermost. */
static PyObject *frames(PyObject *Py_UNUSED(module), PyObject *number)
{
    gpucct_handle_t handle = (gpucct_handle_t)PyLong_AsUnsignedLong(number);
    int depth = gpucct_depth(GPUCCT_SELF, handle);
    EXPECT(depth > 0);
    PyObject *list = PyList_New(depth);
    for (int i = 0; i < depth; i++) {
        gpucct_frame_t frame = {.size = sizeof frame};
        EXPECT(gpucct_frame(GPUCCT_SELF, handle, depth - 1 - i, &frame) == 0);
        PyList_SetItem(list, i,
                       Py_BuildValue("yyyI", frame.function, frame.module, frame.file, frame.line));
    }
    return list;
}

/* It has the context's hash in it. */
static PyObject *event_name(PyObject *Py_UNUSED(module), PyObject *number)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    gpucct_handle_t handle = (gpucct_handle_t)PyLong_AsUnsignedLong(number);
    EXPECT(gpucct_event_name(GPUCCT_SELF, handle, "syncs", name, sizeof name) >= 0);
    return PyUnicode_FromString(name);
}

static PyObject *launch(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    PyThreadState *state = PyEval_SaveThread();
    operation();
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

/* How many threads have made their first call in launch_forever. */
static atomic_int launcher_count;

static PyObject *launchers(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyLong_FromLong(atomic_load(&launcher_count));
}

/* Never takes the GIL again, so the interpreter's exit cannot stop it. */
static PyObject *launch_forever(PyObject *Py_UNUSED(module), PyObject *only_capture)
{
    bool real = only_capture != Py_True;
    (void)PyEval_SaveThread();
    for (int is_first = 1;; is_first = 0) {
        if (real)
            operation();
        else
            (void)gpucct_context();
        atomic_fetch_add(&launcher_count, is_first);
    }
    return NULL;
}

static void linger(void)
{
    usleep(10000);
}

/* Right before the interpreter's very end, and after it. */
static PyObject *linger_at_exit(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    EXPECT(Py_AtExit(linger) == 0 && atexit(linger) == 0);
    Py_RETURN_NONE;
}

/* Two threads' progress, where one launches while the other holds the GIL. */
static atomic_bool released, held, launched;

static bool wait_for(atomic_bool *flag)
{
    for (int i = 0; i < PATIENCE_MS && !atomic_load(flag); i++)
        usleep(1000);
    return atomic_load(flag);
}

static PyObject *launch_beside_holder(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyThreadState *state = PyEval_SaveThread();
    atomic_store(&released, true);
    EXPECT(wait_for(&held));
    operation();
    atomic_store(&launched, true);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *hold_gil(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyThreadState *state = PyEval_SaveThread();
    EXPECT(wait_for(&released));
    PyEval_RestoreThread(state);
    atomic_store(&held, true);
    return PyBool_FromLong(wait_for(&launched));
}

/* Follows a route from the native function `name`. */
FRAME static PyObject *follow(const char *name, PyObject *route)
{
    PyObject *token = PyObject_CallMethod(observer, "entered", "s", name);
    EXPECT(token);
    PyObject *result =
        PyObject_CallFunctionObjArgs(PyTuple_GetItem(route, 0), PyTuple_GetItem(route, 1), NULL);
    if (result)
        Py_XDECREF(PyObject_CallMethod(observer, "left", "(O)", token));
    Py_DECREF(token);
    return result;
}

static PyObject *left(PyObject *Py_UNUSED(module), PyObject *route)
{
    return follow(__func__, route);
}

static PyObject *right(PyObject *Py_UNUSED(module), PyObject *route)
{
    return follow(__func__, route);
}

/* Moves what it calls on the stack, by another distance each time. */
static PyObject *shifting(PyObject *Py_UNUSED(module), PyObject *route)
{
    static atomic_uint calls;
    volatile char room[16 * (1 + atomic_fetch_add(&calls, 1) % 40)];
    room[0] = 0;
    PyObject *result = follow(__func__, route);
    return room[0] ? NULL : result;
}

/* As a library does that was called without the GIL. */
static PyObject *regaining(PyObject *Py_UNUSED(module), PyObject *route)
{
    PyThreadState *state = PyEval_SaveThread();
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = follow(__func__, route);
    PyGILState_Release(gil);
    PyEval_RestoreThread(state);
    return result;
}

static void *native_start(void *route)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = follow(__func__, route);
    if (!result)
        PyErr_Print();
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return NULL;
}

static PyObject *native_thread(PyObject *Py_UNUSED(module), PyObject *route)
{
    pthread_t thread;
    PyThreadState *state = PyEval_SaveThread();
    EXPECT(pthread_create(&thread, NULL, native_start, route) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static void deallocating(PyObject *capsule)
{
    PyObject *route = PyCapsule_GetPointer(capsule, NULL);
    PyObject *result = follow(__func__, route);
    if (!result)
        PyErr_Print();
    Py_XDECREF(result);
    Py_DECREF(route);
}

/* An object that follows the route as it is freed. */
static PyObject *doomed(PyObject *Py_UNUSED(module), PyObject *route)
{
    Py_INCREF(route);
    return PyCapsule_New(route, NULL, deallocating);
}

/* Calls `function` from a frame that no unwinder can leave: it has no table and no frame pointer.
 */
PyObject *blind(PyObject *Py_UNUSED(module), PyObject *function);
__asm__(".pushsection .text\n"
        ".type blind, @function\n"
#ifdef __aarch64__
        "blind: sub sp, sp, 32; str x29, [sp]; str x30, [sp, 16]\n"
        "mov x29, 0; mov x0, x1; mov x1, 0\n"
        "bl PyObject_CallObject\n"
        "ldr x29, [sp]; ldr x30, [sp, 16]; add sp, sp, 32\n"
#else
        "blind: push %rbp\n"
        "xor %ebp, %ebp\n"
        "mov %rsi, %rdi\n"
        "xor %esi, %esi\n"
        "call PyObject_CallObject@PLT\n"
        "pop %rbp\n"
#endif
        "ret\n"
        ".size blind, . - blind\n"
        ".globl blind\n"
        ".hidden blind\n"
        ".popsection");

static PyMethodDef functions[] = {
    {"observe", observe, METH_O, NULL},
    {"context", context, METH_NOARGS, NULL},
    {"capture", capture, METH_VARARGS, NULL},
    {"capture_released", capture_released, METH_VARARGS, NULL},
    {"frames", frames, METH_O, NULL},
    {"event_name", event_name, METH_O, NULL},
    {"launch", launch, METH_VARARGS, NULL},
    {"launchers", launchers, METH_NOARGS, NULL},
    {"linger_at_exit", linger_at_exit, METH_NOARGS, NULL},
    {"launch_forever", launch_forever, METH_O, NULL},
    {"launch_beside_holder", launch_beside_holder, METH_NOARGS, NULL},
    {"hold_gil", hold_gil, METH_NOARGS, NULL},
    {"left", left, METH_O, NULL},
    {"right", right, METH_O, NULL},
    {"shifting", shifting, METH_O, NULL},
    {"regaining", regaining, METH_O, NULL},
    {"native_thread", native_thread, METH_O, NULL},
    {"doomed", doomed, METH_O, NULL},
    {"blind", blind, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

PyMODINIT_FUNC PyInit_probe(void)
{
    static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
        {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
        {0, NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "probe",
                                     .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
