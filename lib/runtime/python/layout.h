/* Where each release of CPython keeps what a walk reads. It holds for 64-bit builds. */
#ifndef RUNTIME_PYTHON_LAYOUT_H
#define RUNTIME_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    PYTHON_OLDEST_MINOR = 9,
    PYTHON_NEWEST_MINOR = 14,
    /* Values of a frame's owner. From the second up it is an entry frame, on the C stack. */
    PYTHON_OWNED_BY_GENERATOR = 1,
    PYTHON_OWNED_BY_INTERPRETER = 3,
    /* A value of f_state, and an opcode, in 3.10. */
    PYTHON_FRAME_EXECUTING = 0,
    PYTHON_YIELD_FROM = 72,
    /* In bytes. */
    PYTHON_CODE_UNIT = 2,
};

/* Offsets in bytes, under CPython's names. A field that a release lacks or we do not need is 0. */
struct python_layout {
    uint8_t minor;
    bool is_free_threaded;
    /* PyThreadState. From 3.13 `frame` is its current_frame. */
    struct {
        uint8_t frame;
        uint8_t cframe;
    } thread;
    struct {
        uint8_t current_frame;
        uint8_t previous;
    } cframe;
    /* PyFrameObject, and from 3.11 _PyInterpreterFrame. */
    struct {
        /* Or f_back. */
        uint8_t previous;
        /* f_code or f_executable. */
        uint8_t code;
        /* f_lasti, prev_instr or instr_ptr. */
        uint8_t position;
        uint8_t owner;
        uint8_t tlbc_index;
        /* f_executing or f_state. */
        uint8_t state;
        uint8_t f_gen;
        uint8_t f_stackdepth;
    } frame;
    struct {
        uint8_t firstlineno;
        uint8_t filename;
        /* co_qualname, or before 3.11 co_name. */
        uint8_t name;
        /* Or co_lnotab. */
        uint8_t linetable;
        uint8_t co_code;
        uint8_t firsttraceable;
        uint8_t code_adaptive;
        uint8_t tlbc;
        /* In the array that co_tlbc points to. */
        uint8_t tlbc_entries;
    } code;
    struct {
        uint8_t ob_type;
        uint8_t ob_size;
        uint8_t ob_sval;
        uint8_t tp_dealloc;
    } object;
    struct {
        uint8_t length;
        uint8_t state;
        /* The first of the bits of `state`: three for the kind, then compact, then ascii. */
        uint8_t kind_shift;
        uint8_t ascii_size;
        /* Also where a string that is not compact points to its characters. */
        uint8_t compact_size;
    } string;
};

/* NULL for a release that has none. */
const struct python_layout *python_layout_of(unsigned minor, bool is_free_threaded);

/* An object of the interpreter's, which only these functions read. */
typedef const char *python_object;

static inline python_object python_pointer(python_object object, size_t offset)
{
    python_object value;
    memcpy(&value, object + offset, sizeof value);
    return value;
}

static inline uintptr_t python_word(python_object object, size_t offset)
{
    return (uintptr_t)python_pointer(object, offset);
}

static inline int32_t python_int(python_object object, size_t offset)
{
    int32_t value;
    memcpy(&value, object + offset, sizeof value);
    return value;
}

#endif
