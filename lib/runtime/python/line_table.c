/* CPython's own PyCode_Addr2Line is not safe without the GIL in every release. */
#include "lib/runtime/python/line_table.h"

enum {
    /* In 3.10's table. */
    NO_LINE_DELTA = -128,
    /* From 3.11 an entry starts with a byte that has this bit, its form, and its length less 1. */
    ENTRY_BIT = 0x80,
    FORM_SAME_LINE = 10,
    FORM_NO_COLUMNS = 13,
    FORM_NO_LINE = 15,
    VARINT_BITS = 6,
    VARINT_MORE = 1 << VARINT_BITS,
};

struct table {
    const uint8_t *next;
    const uint8_t *end;
    int64_t line;
};

/* 3.9: each pair of bytes leads to the next offset at which the line changes. */
static int64_t line_by_starts(struct table table, int64_t offset)
{
    for (; table.end - table.next >= 2 && (offset -= table.next[0]) >= 0; table.next += 2)
        table.line += (int8_t)table.next[1];
    return table.line;
}

/* 3.10: each pair is the length of a span, and its line. */
static int64_t line_by_spans(struct table table, int64_t offset)
{
    for (; table.end - table.next >= 2; table.next += 2) {
        bool has_line = (int8_t)table.next[1] != NO_LINE_DELTA;
        table.line += has_line ? (int8_t)table.next[1] : 0;
        offset -= table.next[0];
        if (offset < 0)
            return has_line ? table.line : 0;
    }
    return 0;
}

/* Its lowest bit is its sign. */
static int64_t signed_varint(const uint8_t *at, const uint8_t *end)
{
    uint64_t value = 0;
    for (unsigned shift = 0; at < end && shift < 32; shift += VARINT_BITS) {
        value |= (uint64_t)(*at % VARINT_MORE) << shift;
        if (!(*at++ & VARINT_MORE))
            break;
    }
    return value & 1U ? -(int64_t)(value >> 1U) : (int64_t)(value >> 1U);
}

/* From 3.11: the bytes after an entry's first are mostly columns. */
static int64_t line_by_entries(struct table table, int64_t offset)
{
    for (; table.next < table.end; table.next++) {
        unsigned head = *table.next;
        unsigned form = head >> 3U & 0xFU;
        if (!(head & ENTRY_BIT))
            continue;
        if (form >= FORM_NO_COLUMNS && form != FORM_NO_LINE)
            table.line += signed_varint(table.next + 1, table.end);
        else if (form > FORM_SAME_LINE && form < FORM_NO_COLUMNS)
            table.line += form - FORM_SAME_LINE;
        offset -= (int64_t)((head & 7U) + 1) * PYTHON_CODE_UNIT;
        if (offset < 0)
            return form == FORM_NO_LINE ? 0 : table.line;
    }
    return 0;
}

uint32_t python_line_at(const struct python_layout *layout, python_object code, int32_t offset)
{
    python_object bytes = python_pointer(code, layout->code.linetable);
    const uint8_t *start = (const uint8_t *)bytes + layout->object.ob_sval;
    struct table table = {start, start + python_word(bytes, layout->object.ob_size),
                          python_int(code, layout->code.firstlineno)};
    int64_t line = table.line;
    if (offset >= 0 && layout->minor == 9)
        line = line_by_starts(table, offset);
    else if (offset >= 0)
        line = layout->minor == 10 ? line_by_spans(table, offset) : line_by_entries(table, offset);
    return line > 0 ? (uint32_t)line : 0;
}
