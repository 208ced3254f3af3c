/* The process's CPython, if it has one: its release, its functions, and which code is its own. */
#ifndef RUNTIME_PYTHON_INTERPRETER_H
#define RUNTIME_PYTHON_INTERPRETER_H

#include "lib/common/elf/elf_module.h"
#include "lib/runtime/python/layout.h"

#include <sys/types.h>

/* A PyMethodDef. */
struct python_method {
    const char *name;
    void *(*function)(void *self, void *unused);
    int flags;
    const char *doc;
};

/* These need no GIL. */
#define PYTHON_FREE_FUNCTIONS(ROW)                                                                 \
    ROW(python_object, PyGILState_GetThisThreadState, void)                                        \
    ROW(int, PyGILState_Check, void)                                                               \
    ROW(int, Py_IsInitialized, void)                                                               \
    ROW(int, Py_AddPendingCall, int (*)(void *), void *)

/* These are only for pending calls, which the interpreter makes while it holds the GIL anyway. */
#define PYTHON_GIL_FUNCTIONS(ROW)                                                                  \
    ROW(int, Py_AtExit, void (*)(void))                                                            \
    ROW(void *, Py_BuildValue, const char *, ...)                                                  \
    ROW(void, Py_DecRef, void *)                                                                   \
    ROW(void *, PyCapsule_New, void *, const char *, void (*)(void *))                             \
    ROW(void *, PyCFunction_NewEx, struct python_method *, void *, void *)                         \
    ROW(void *, PyDict_GetItemString, void *, const char *)                                        \
    ROW(int, PyDict_SetItemString, void *, const char *, void *)                                   \
    ROW(void, PyErr_Clear, void)                                                                   \
    ROW(void *, PyEval_GetGlobals, void)                                                           \
    ROW(void, PyEval_RestoreThread, void *)                                                        \
    ROW(void *, PyEval_SaveThread, void)                                                           \
    ROW(void *, PyImport_GetModuleDict, void)                                                      \
    ROW(int, PyModule_AddStringConstant, void *, const char *, const char *)                       \
    ROW(void *, PyModule_New, const char *)                                                        \
    ROW(void *, PyObject_CallMethod, void *, const char *, const char *, ...)                      \
    ROW(void *, PyObject_GetAttrString, void *, const char *)                                      \
    ROW(void *, PySequence_GetItem, void *, ssize_t)                                               \
    ROW(const char *, PyUnicode_AsUTF8, void *)

#define PYTHON_FUNCTION_FIELD(result, name, ...) result (*(name))(__VA_ARGS__);

struct interpreter {
    /* NULL unless Python's frames are to be read. It is stored last, and never changes. */
    const struct python_layout *_Atomic layout;
    PYTHON_FREE_FUNCTIONS(PYTHON_FUNCTION_FIELD)
    PYTHON_GIL_FUNCTIONS(PYTHON_FUNCTION_FIELD)
    /* _PyEval_EvalFrameDefault, without any part that the compiler has split off. */
    uintptr_t eval_start;
    size_t eval_size;
};

extern struct interpreter python;

/* For each library as it starts. The first that holds an interpreter is the one. */
void python_notice(const struct dl_phdr_info *library);

/* For a thread that makes a GPU call: warns once if it runs an interpreter that cannot be read. */
void python_warn_if_unread(void);

/* Whether `address`, in this module, is the interpreter's own code. */
bool python_owns(const struct dl_phdr_info *module, uintptr_t address);

#endif
