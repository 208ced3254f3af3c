/* Searches .eh_frame_hdr and decodes .eh_frame entries, as the Linux Standard Base lays them out.
 */
#include "lib/runtime/capture/eh_frame.h"

enum pointer_encoding {
    ENCODED_ABSOLUTE = 0x00,
    ENCODED_U32 = 0x03,
    ENCODED_U64 = 0x04,
    ENCODED_S32 = 0x0B,
    ENCODED_S64 = 0x0C,
    ENCODED_FORMAT = 0x0F,
    ENCODED_FROM_HERE = 0x10,
    ENCODED_FROM_HEADER = 0x30,
};

struct index_entry {
    int32_t function;
    int32_t entry;
};

static uintptr_t read_pointer(struct byte_reader *reader, uint64_t encoding)
{
    uint64_t relative_to = encoding & ~(uint64_t)ENCODED_FORMAT;
    uintptr_t base = relative_to == ENCODED_FROM_HERE ? (uintptr_t)reader->next : 0;
    reader->failed |= relative_to != 0 && relative_to != ENCODED_FROM_HERE;
    switch (encoding & ENCODED_FORMAT) {
    case ENCODED_ABSOLUTE:
    case ENCODED_U64:
    case ENCODED_S64:
        return base + read_unsigned(reader, 8);
    case ENCODED_U32:
        return base + read_unsigned(reader, 4);
    case ENCODED_S32:
        return base + (uintptr_t)(int32_t)read_unsigned(reader, 4);
    default:
        reader->failed = true;
        return 0;
    }
}

static struct byte_reader reader_at(const struct unwind_table *table, uintptr_t address)
{
    struct byte_reader reader = {table->start, table->end, false};
    read_block(&reader, address - (uintptr_t)table->start);
    return reader;
}

static struct byte_reader entry_at(const struct unwind_table *table, uintptr_t address)
{
    struct byte_reader reader = reader_at(table, address);
    return read_block(&reader, read_unsigned(&reader, 4));
}

/* The address of the entry of the last function that starts at or before `address`, or 0. */
static uintptr_t search_index(const struct unwind_table *table, uintptr_t address)
{
    uintptr_t header = (uintptr_t)table->header;
    struct byte_reader reader = reader_at(table, header);
    uint64_t version = read_unsigned(&reader, 1);
    uint64_t section_encoding = read_unsigned(&reader, 1);
    uint64_t count_encoding = read_unsigned(&reader, 1);
    uint64_t index_encoding = read_unsigned(&reader, 1);
    read_pointer(&reader, section_encoding);
    uint64_t count = (uint32_t)read_pointer(&reader, count_encoding);
    struct byte_reader index = read_block(&reader, count * sizeof(struct index_entry));
    if (index.failed || version != 1 || index_encoding != (ENCODED_FROM_HEADER | ENCODED_S32))
        return 0;

    uintptr_t found = 0;
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = (low + high) / 2;
        struct index_entry entry;
        memcpy(&entry, index.next + middle * sizeof entry, sizeof entry);
        if (header + (uintptr_t)entry.function <= address) {
            found = header + (uintptr_t)entry.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

/*
 * Accepts only "z" with R, L and P after it, and Arm's B and G, which tell of the second key and of
 * tagged memory and have no data. An S, for a signal frame, is refused with the rest.
 */
static bool read_common_entry(struct byte_reader entry, struct frame_program *program,
                              uint64_t *address_encoding)
{
    uint64_t id = read_unsigned(&entry, 4);
    uint64_t version = read_unsigned(&entry, 1);
    struct byte_reader letters = entry;
    while (read_unsigned(&entry, 1) != 0)
        continue;
    program->code_alignment = READ_ULEB(&entry);
    program->data_alignment = READ_SLEB(&entry);
    program->return_register = version == 1 ? read_unsigned(&entry, 1) : READ_ULEB(&entry);
    if (id != 0 || (version != 1 && version != 3) || read_unsigned(&letters, 1) != 'z')
        return false;

    struct byte_reader data = read_block(&entry, READ_ULEB(&entry));
    for (uint64_t letter; (letter = read_unsigned(&letters, 1)) != 0;) {
        if (letter == 'B' || letter == 'G')
            continue;
        uint64_t encoding = read_unsigned(&data, 1);
        if (letter == 'R')
            *address_encoding = encoding;
        else if (letter == 'P')
            read_pointer(&data, encoding & ENCODED_FORMAT);
        else if (letter != 'L')
            return false;
    }
    program->common_instructions = entry;
    return !data.failed;
}

bool eh_frame_find(const struct unwind_table *table, uintptr_t address,
                   struct frame_program *program)
{
    uintptr_t entry_address = table->header ? search_index(table, address) : 0;
    if (!entry_address)
        return false;
    struct byte_reader entry = entry_at(table, entry_address);
    uintptr_t common = (uintptr_t)entry.next;
    common -= read_unsigned(&entry, 4);
    uint64_t encoding = ENCODED_ABSOLUTE;
    if (!read_common_entry(entry_at(table, common), program, &encoding))
        return false;
    program->function_start = read_pointer(&entry, encoding);
    program->function_size = read_pointer(&entry, encoding & ENCODED_FORMAT);
    read_block(&entry, READ_ULEB(&entry));
    program->instructions = entry;
    return !entry.failed && address - program->function_start < program->function_size;
}
