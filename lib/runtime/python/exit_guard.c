/*
 * The guard is a function in Python's atexit module. It closes when that lets go of it, which is
 * after all the program's own functions there have run, and right before the frames are freed.
 */
#include "lib/runtime/python/exit_guard.h"

#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/python/code_lives.h"

enum {
    METH_NOARGS = 4
};

_Atomic enum guard_state guard_state;
static _Atomic pthread_t exiting_thread;
/* Only the thread that holds the GIL uses these two. */
static bool has_run;
static bool awaits_end;

PROCESS_LOCAL(struct frame_reader *_Atomic, readers)

static int set_guard(void *unused);

static void request(enum guard_state from, enum guard_state to)
{
    if (atomic_compare_exchange_strong(&guard_state, &from, to) &&
        python.Py_AddPendingCall(set_guard, NULL) != 0)
        atomic_compare_exchange_strong(&guard_state, &to, from);
}

/* For a thread that has seen the interpreter running. */
static void request_if_absent(void)
{
    request(guard_state == GUARD_ENDED ? GUARD_ENDED : GUARD_ABSENT, GUARD_REQUESTED);
}

void exit_guard_prepare(void)
{
    if (python.layout && python.Py_IsInitialized() && python.PyGILState_GetThisThreadState())
        request_if_absent();
}

bool exit_guard_has_shut_out_thread(void)
{
    enum guard_state state = guard_state;
    return (state == GUARD_CLOSED || (state == GUARD_ENDED && !python.Py_IsInitialized())) &&
           !pthread_equal(exiting_thread, pthread_self());
}

bool exit_guard_admits(struct frame_reader *reader)
{
    if (!reader->is_listed) {
        reader->next = *readers();
        while (!atomic_compare_exchange_weak(readers(), &reader->next, reader))
            continue;
        reader->is_listed = true;
    }
    if (exit_guard_has_shut_out_thread())
        return false;
    if (guard_state == GUARD_CLOSED)
        return pthread_equal(exiting_thread, pthread_self());
    /* An exit has overtaken the request. Only the thread that exits can have the GIL now. */
    if (!python.Py_IsInitialized())
        return python.PyGILState_Check();
    request_if_absent();
    return true;
}

static bool has_reader(void)
{
    const struct frame_reader *reader = process_locals ? *readers() : NULL;
    while (reader && !reader->is_reading)
        reader = reader->next;
    return reader != NULL;
}

/*
 * The wait lets go of the GIL. A daemon thread would otherwise ask for it meanwhile, and before
 * 3.13 an exit that begins with such a request open may hang or crash.
 */
static void close_guard(void)
{
    exiting_thread = pthread_self();
    guard_state = GUARD_CLOSED;
    if (!has_reader())
        return;
    void *state = python.PyEval_SaveThread();
    for (const struct frame_reader *reader = *readers(); reader; reader = reader->next)
        WAIT_WHILE(reader->is_reading, THREAD_WAIT_NS);
    python.PyEval_RestoreThread(state);
}

static void *note_run(void *capsule, void *unused)
{
    (void)capsule, (void)unused;
    has_run = true;
    return python.Py_BuildValue("");
}

/* Python code may also run atexit's functions, or drop them as multiprocessing does, and go on. */
static void on_release(void *capsule)
{
    (void)capsule;
    if (!has_run) {
        request(GUARD_SET, GUARD_REQUESTED);
        return;
    }
    has_run = false;
    close_guard();
    if (python.PyEval_GetGlobals())
        request(GUARD_CLOSED, GUARD_CLOSED);
}

/* A program that embeds the interpreter may start it again. */
static void on_end(void)
{
    awaits_end = false;
    code_lives_end();
    exiting_thread = pthread_self();
    guard_state = GUARD_ENDED;
}

/* A pending call may interrupt importlib, which is not reentrant. This runs no Python code. */
static void *create_atexit(void *modules)
{
    void *importer = python.PyDict_GetItemString(modules, "_imp");
    void *spec = importer ? python.PyModule_New("spec") : NULL;
    void *module = spec && python.PyModule_AddStringConstant(spec, "name", "atexit") == 0
                       ? python.PyObject_CallMethod(importer, "create_builtin", "(O)", spec)
                       : NULL;
    void *done =
        module ? python.PyObject_CallMethod(importer, "exec_builtin", "(O)", module) : NULL;
    /* In 3.9 the module holds the functions, and a second one would take over. */
    if (done && python.layout->minor == 9)
        python.PyDict_SetItemString(modules, "atexit", module);
    python.Py_DecRef(spec);
    python.Py_DecRef(done);
    if (!done)
        python.Py_DecRef(module);
    return done ? module : NULL;
}

static bool register_with(void *atexit_module)
{
    static struct python_method method = {"gpucct_exit_guard", note_run, METH_NOARGS, NULL};
    void *capsule = python.PyCapsule_New(&method, NULL, on_release);
    void *function = capsule ? python.PyCFunction_NewEx(&method, capsule, NULL) : NULL;
    void *result =
        function ? python.PyObject_CallMethod(atexit_module, "register", "(O)", function) : NULL;
    python.Py_DecRef(result);
    python.Py_DecRef(function);
    python.Py_DecRef(capsule);
    return result != NULL;
}

/* If this fails, the guard stays requested, and readers go on checking for an exit themselves. */
static int set_guard(void *unused)
{
    (void)unused;
    if (!python.Py_IsInitialized())
        return 0;
    guard_state = GUARD_REQUESTED;
    awaits_end = awaits_end || python.Py_AtExit(on_end) == 0;
    void *modules = python.PyImport_GetModuleDict();
    void *imported = python.PyDict_GetItemString(modules, "atexit");
    void *created = imported ? NULL : create_atexit(modules);
    if ((imported || created) && register_with(imported ? imported : created))
        guard_state = GUARD_SET;
    python.Py_DecRef(created);
    python.PyErr_Clear();
    return 0;
}
