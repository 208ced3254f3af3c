/* Where the entries of a payload schema lie, by the rules of C's structures. */
#ifndef SOURCE_NVTX_LAYOUT_H
#define SOURCE_NVTX_LAYOUT_H

#include "lib/source/nvtx/payload_abi.h"

#include <stdbool.h>

/* For a place or a size. Sums that involve it, or that overflow, give it again. */
#define NOT_KNOWN SIZE_MAX

enum {
    MAX_SCHEMA_FIELDS = 128
};

enum field_length {
    LENGTH_UNKNOWN,
    LENGTH_FIXED,
    LENGTH_TERMINATED,
    LENGTH_IN_FIELD,
    LENGTH_IN_PAYLOAD,
};

/* An entry of a schema: some elements, or a pointer to them. */
struct field {
    /* 0 if it follows the field before it. */
    uint64_t offset;
    /* The number of elements, or the index of the field or payload that has it. */
    uint64_t detail;
    const struct schema *nested;
    size_t element_size;
    size_t alignment;
    enum field_length length;
    bool is_pointer;
    bool is_text;
    bool is_integer;
    bool is_signed;
};

/* An enumeration is a schema with nothing but a size. */
struct schema {
    size_t size;
    size_t alignment;
    /* How many levels of schemas are nested in it. */
    unsigned depth;
    bool has_message;
    /* The fields up to that of the message. There are none if that is out of reach. */
    size_t field_count;
    const struct field *fields;
    /* Empty if it has none. */
    const char *name;
};

/* `nested` is the schema that the entry's type names, or NULL. A `packing` of 0 is none. */
struct field field_of(const struct schema_entry *entry, const struct schema *nested,
                      size_t packing);

/* Of a predefined type, or of a unit of a string. */
size_t size_of_type(uint64_t type);

size_t layout_align(size_t place, size_t alignment);

/* Where the field starts, if the one before it ends at `end`. */
size_t field_start(const struct field *field, size_t end);

/* Where it ends if it has `count` elements, which does not matter to a pointer. */
size_t field_end(const struct field *field, size_t start, size_t count);

#endif
