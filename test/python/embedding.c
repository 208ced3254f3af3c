/*
 * A program that embeds Python, and does what each of its arguments names. With LOADED it links no
 * libpython, and "load LIBRARY HOME global|local" must come first.
 */
#include <Python.h>

#include "test/support/programs/gpu_scenario.h"

#include <dlfcn.h>

static void *library;

#ifdef LOADED
#define API(name) ((__typeof__(&(name)))dlsym(library, #name))
#else
#define API(name) name
#endif

FRAME static void load(void)
{
    const char *path = *words++;
    EXPECT(setenv("PYTHONHOME", *words++, 1) == 0);
    int scope = strcmp(*words++, "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    library = dlopen(path, RTLD_NOW | scope);
    EXPECT(library);
}

FRAME static void unload(void)
{
    EXPECT(dlclose(library) == 0);
}

FRAME static void launch(void)
{
    operation();
    KEEP_FRAME();
}

static PyObject *host_launch(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    operation();
    return API(PyLong_FromLong)(0);
}

static PyObject *host_call(PyObject *Py_UNUSED(module), PyObject *function)
{
    PyObject *result = API(PyObject_CallObject)(function, NULL);
    KEEP_FRAME();
    return result;
}

static void add_functions(void)
{
    static PyMethodDef functions[] = {{"launch", host_launch, METH_NOARGS, NULL},
                                      {"call", host_call, METH_O, NULL},
                                      {NULL, NULL, 0, NULL}};
    EXPECT(API(PyModule_AddFunctions)(API(PyImport_AddModule)("__main__"), functions) == 0);
}

FRAME static void initialize(void)
{
    API(Py_InitializeEx)(0);
    add_functions();
}

FRAME static void finalize(void)
{
    EXPECT(API(Py_FinalizeEx)() == 0);
}

/* Launches twice, under a Python function that has the next argument as its name. */
FRAME static void run(void)
{
    char script[200];
    snprintf(script, sizeof script,
             "def inner(): launch()\ndef %s(): call(inner)\nfor _ in 1, 2: %s()", *words, *words);
    words++;
    EXPECT(API(PyRun_SimpleStringFlags)(script, NULL) == 0);
}

static void *guest(void *unused)
{
    PyGILState_STATE gil = API(PyGILState_Ensure)();
    run();
    API(PyGILState_Release)(gil);
    launch();
    return unused;
}

FRAME static void run_in_thread(void)
{
    PyThreadState *state = API(PyEval_SaveThread)();
    EXPECT(pthread_join(start_thread(guest, NULL), NULL) == 0);
    API(PyEval_RestoreThread)(state);
}

FRAME static void run_in_subinterpreter(void)
{
    PyThreadState *first = API(PyThreadState_Get)();
    PyThreadState *second = API(Py_NewInterpreter)();
    add_functions();
    run();
    API(Py_EndInterpreter)(second);
    API(PyThreadState_Swap)(first);
}

int main(int count, char **arguments)
{
    static const struct scenario scenarios[] = {SCENARIO(load),
                                                SCENARIO(unload),
                                                SCENARIO(launch),
                                                SCENARIO(initialize),
                                                SCENARIO(finalize),
                                                SCENARIO(run),
                                                SCENARIO(run_in_thread),
                                                SCENARIO(run_in_subinterpreter),
                                                {NULL, NULL}};
    (void)count;
    RUN_SCENARIOS(scenarios, arguments);
    return EXIT_SUCCESS;
}
