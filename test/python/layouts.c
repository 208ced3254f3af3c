/* Prints the runtime's offsets for one interpreter beside those of its own headers. */
#define Py_BUILD_CORE 1
#include <Python.h>

#include <frameobject.h>
#include <opcode.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "lib/runtime/python/layout.h"

#include <stddef.h>

#ifdef Py_GIL_DISABLED
#define IS_FREE_THREADED true
#else
#define IS_FREE_THREADED false
#endif

/* What has not been compared yet. Each comparison clears its field. */
static struct python_layout table;

static void show(const char *name, size_t ours, size_t theirs)
{
    printf("%s %zu %zu\n", name, ours, theirs);
}

#define VALUE(field, value) (show(#field, table.field, value), table.field = 0)
/* The runtime reads `bytes` there. */
#define OFFSET(field, type, member, bytes)                                                         \
    (VALUE(field, offsetof(type, member)),                                                         \
     show(#field ".size", bytes, sizeof(__typeof__(((type *)0)->member))))

static void compare_thread(void)
{
#if PY_MINOR_VERSION >= 13
    OFFSET(thread.frame, PyThreadState, current_frame, 8);
#elif PY_MINOR_VERSION <= 10
    OFFSET(thread.frame, PyThreadState, frame, 8);
#endif
#if PY_MINOR_VERSION >= 10 && PY_MINOR_VERSION <= 12
    OFFSET(thread.cframe, PyThreadState, cframe, 8);
#endif
#if PY_MINOR_VERSION == 10
    OFFSET(cframe.previous, CFrame, previous, 8);
#elif PY_MINOR_VERSION == 11
    OFFSET(cframe.previous, _PyCFrame, previous, 8);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    OFFSET(cframe.current_frame, _PyCFrame, current_frame, 8);
#endif
}

static void compare_frame(void)
{
#if PY_MINOR_VERSION <= 10
    OFFSET(frame.previous, PyFrameObject, f_back, 8);
    OFFSET(frame.code, PyFrameObject, f_code, 8);
    OFFSET(frame.position, PyFrameObject, f_lasti, 4);
    OFFSET(frame.f_gen, PyFrameObject, f_gen, 8);
#else
    OFFSET(frame.previous, _PyInterpreterFrame, previous, 8);
    OFFSET(frame.owner, _PyInterpreterFrame, owner, 1);
    show("generator", PYTHON_OWNED_BY_GENERATOR, FRAME_OWNED_BY_GENERATOR);
#endif
#if PY_MINOR_VERSION == 9
    OFFSET(frame.state, PyFrameObject, f_executing, 1);
#elif PY_MINOR_VERSION == 10
    OFFSET(frame.state, PyFrameObject, f_state, 1);
    OFFSET(code.co_code, PyCodeObject, co_code, 8);
    show("executing", PYTHON_FRAME_EXECUTING, FRAME_EXECUTING);
    show("yield_from", PYTHON_YIELD_FROM, YIELD_FROM);
    OFFSET(frame.f_stackdepth, PyFrameObject, f_stackdepth, 4);
#elif PY_MINOR_VERSION <= 12
    OFFSET(frame.code, _PyInterpreterFrame, f_code, 8);
    OFFSET(frame.position, _PyInterpreterFrame, prev_instr, 8);
#else
    OFFSET(frame.code, _PyInterpreterFrame, f_executable, 8);
    OFFSET(frame.position, _PyInterpreterFrame, instr_ptr, 8);
#endif
#if PY_MINOR_VERSION >= 14
    show("entry", PYTHON_OWNED_BY_INTERPRETER, FRAME_OWNED_BY_INTERPRETER);
#elif PY_MINOR_VERSION >= 12
    show("entry", PYTHON_OWNED_BY_INTERPRETER, FRAME_OWNED_BY_CSTACK);
#endif
}

static void compare_code(void)
{
    OFFSET(code.firstlineno, PyCodeObject, co_firstlineno, 4);
    OFFSET(code.filename, PyCodeObject, co_filename, 8);
#if PY_MINOR_VERSION == 9
    OFFSET(code.linetable, PyCodeObject, co_lnotab, 8);
#else
    OFFSET(code.linetable, PyCodeObject, co_linetable, 8);
#endif
#if PY_MINOR_VERSION <= 10
    OFFSET(code.name, PyCodeObject, co_name, 8);
#else
    OFFSET(code.name, PyCodeObject, co_qualname, 8);
    OFFSET(code.firsttraceable, PyCodeObject, _co_firsttraceable, 4);
    VALUE(code.code_adaptive, offsetof(PyCodeObject, co_code_adaptive));
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    OFFSET(frame.tlbc_index, _PyInterpreterFrame, tlbc_index, 4);
    OFFSET(code.tlbc, PyCodeObject, co_tlbc, 8);
    VALUE(code.tlbc_entries, offsetof(_PyCodeArray, entries));
#endif
}

static size_t lowest_bit_of_state(PyASCIIObject string)
{
    return (size_t)__builtin_ctz((unsigned)python_int((python_object)&string.state, 0));
}

static void compare_objects(void)
{
    OFFSET(object.ob_type, PyObject, ob_type, 8);
    OFFSET(object.ob_size, PyVarObject, ob_size, 8);
    OFFSET(object.tp_dealloc, PyTypeObject, tp_dealloc, 8);
    VALUE(object.ob_sval, offsetof(PyBytesObject, ob_sval));
    OFFSET(string.length, PyASCIIObject, length, 8);
    OFFSET(string.state, PyASCIIObject, state, 4);
    VALUE(string.ascii_size, sizeof(PyASCIIObject));
    show("data", table.string.compact_size, offsetof(PyUnicodeObject, data));
    VALUE(string.compact_size, sizeof(PyCompactUnicodeObject));
    static const PyASCIIObject kind = {.state.kind = 1};
    static const PyASCIIObject compact = {.state.compact = 1};
    static const PyASCIIObject ascii = {.state.ascii = 1};
    show("compact", table.string.kind_shift + 3U, lowest_bit_of_state(compact));
    show("ascii", table.string.kind_shift + 4U, lowest_bit_of_state(ascii));
    VALUE(string.kind_shift, lowest_bit_of_state(kind));
}

int main(void)
{
    const struct python_layout *layout = python_layout_of(PY_MINOR_VERSION, IS_FREE_THREADED);
    if (!layout)
        return EXIT_FAILURE;
    table = *layout;
    VALUE(minor, PY_MINOR_VERSION);
    VALUE(is_free_threaded, IS_FREE_THREADED);
    compare_thread();
    compare_frame();
    compare_code();
    compare_objects();
    size_t unchecked = 0;
    for (size_t i = 0; i < sizeof table; i++)
        unchecked += ((const char *)&table)[i] != 0;
    show("unchecked", unchecked, 0);
    return EXIT_SUCCESS;
}
