/* Bounded reads of DWARF's integers. A read past the end gives 0 and marks the reader as failed. */
#ifndef RUNTIME_CAPTURE_BYTE_READER_H
#define RUNTIME_CAPTURE_BYTE_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct byte_reader {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

/* Splits off the next `size` bytes as a reader of their own. */
static inline struct byte_reader read_block(struct byte_reader *reader, uint64_t size)
{
    if (reader->failed || size > (uint64_t)(reader->end - reader->next)) {
        *reader = (struct byte_reader){reader->end, reader->end, true};
        return *reader;
    }
    reader->next += size;
    return (struct byte_reader){reader->next - size, reader->next, false};
}

/* Little-endian, as on the architectures whose tables we read. */
static inline uint64_t read_unsigned(struct byte_reader *reader, unsigned size)
{
    struct byte_reader bytes = read_block(reader, size);
    uint64_t value = 0;
    if (!bytes.failed)
        memcpy(&value, bytes.next, size);
    return value;
}

static inline uint64_t read_leb128(struct byte_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
        uint64_t byte = read_unsigned(reader, 1);
        value |= (byte & 0x7FU) << shift;
        shift += 7;
        if (!(byte & 0x80U))
            return is_signed && shift < 64 && (byte & 0x40U) ? value | UINT64_MAX << shift : value;
    }
    reader->failed = true;
    return 0;
}

#define READ_ULEB(reader) read_leb128(reader, false)
/* In two's complement, so that arithmetic on damaged tables wraps instead of overflowing. */
#define READ_SLEB(reader) read_leb128(reader, true)

#endif
