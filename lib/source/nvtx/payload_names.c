/* A payload's own address and size are trusted, and nothing that its schema says about it. */
#include "lib/source/nvtx/payload_names.h"

#include "lib/common/text/warn.h"
#include "lib/source/nvtx/readable.h"
#include "lib/source/nvtx/schemas.h"
#include "lib/source/nvtx/text.h"

#include <string.h>

#define UNNAMED_PAYLOAD "<payload>"

/* One structure in a payload. */
struct record {
    const struct payloads *payloads;
    const struct schema *schema;
    const unsigned char *bytes;
    size_t size;
    /* Of the fields that have been passed. */
    size_t starts[MAX_SCHEMA_FIELDS];
};

static bool is_present(const struct payload *payload)
{
    return payload->bytes && payload->size > 0;
}

/* A negative length is 0. */
static size_t read_length(const struct field *field, const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    if (!field->is_integer || field->is_pointer || field->length != LENGTH_FIXED ||
        field->detail != 1 || field->element_size > size)
        return NOT_KNOWN;
    bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    memcpy((char *)&value + (is_big_endian ? sizeof value - field->element_size : 0), bytes,
           field->element_size);
    return field->is_signed && value >> (8 * field->element_size - 1) ? 0 : value;
}

static size_t length_in_payload(const struct payloads *payloads, uint64_t index)
{
    if (index >= payloads->count || !is_present(&payloads->at[index]))
        return NOT_KNOWN;
    const struct payload *payload = &payloads->at[index];
    struct field field = field_of(&(struct schema_entry){.type = payload->schema_id}, NULL, 0);
    return read_length(&field, payload->bytes, payload->size);
}

/* With the element of zeros. */
static size_t length_to_zero(const unsigned char *bytes, size_t size, size_t element_size)
{
    for (size_t count = 0; element_size > 0 && count < size / element_size; count++) {
        size_t zeros = 0;
        while (zeros < element_size && bytes[count * element_size + zeros] == 0)
            zeros++;
        if (zeros == element_size)
            return count + 1;
    }
    return NOT_KNOWN;
}

/* The number of elements of a field that starts inside the record. */
static size_t length_of(const struct record *record, size_t index)
{
    const struct field *field = &record->schema->fields[index];
    size_t start = record->starts[index];
    switch (field->length) {
    case LENGTH_FIXED:
        return field->detail;
    case LENGTH_TERMINATED:
        return field->is_pointer ? RANGE_NAME_SIZE
                                 : length_to_zero(record->bytes + start, record->size - start,
                                                  field->element_size);
    case LENGTH_IN_FIELD:
        if (field->detail >= index || (start = record->starts[field->detail]) > record->size)
            return NOT_KNOWN;
        return read_length(&record->schema->fields[field->detail], record->bytes + start,
                           record->size - start);
    case LENGTH_IN_PAYLOAD:
        return length_in_payload(record->payloads, field->detail);
    default:
        return NOT_KNOWN;
    }
}

/* The text at a pointer may lie in another payload, without a zero before that one's end. */
static const char *follow_pointer(const struct payloads *payloads, struct text text, char *room)
{
    if (!text.units)
        return "";
    for (size_t i = 0; i < payloads->count; i++) {
        const struct payload *payload = &payloads->at[i];
        size_t offset = (uintptr_t)text.units - (uintptr_t)payload->bytes;
        if (is_present(payload) && payload->size != SIZE_MAX && offset < payload->size) {
            size_t most = (payload->size - offset) / text.unit_size;
            text.length = text.length < most ? text.length : most;
            return text_copy(room, text);
        }
    }
    return text_copy_checked(room, text);
}

/* Passes the fields in turn, since each may move the next. NULL if the message cannot be read. */
static const char *message_in(struct record *record, char *room)
{
    const struct field *field = NULL;
    size_t start = 0;
    size_t end = 0;
    size_t length = 0;
    for (size_t i = 0; i < record->schema->field_count; i++) {
        field = &record->schema->fields[i];
        start = record->starts[i] = field_start(field, end);
        length = start <= record->size ? length_of(record, i) : NOT_KNOWN;
        end = field_end(field, start, length);
    }
    if (!field || length == NOT_KNOWN)
        return NULL;
    if (field->nested && !field->is_pointer && length > 0) {
        record->schema = field->nested;
        record->bytes += start;
        record->size -= start;
        return message_in(record, room);
    }
    if (!field->is_text || end > record->size)
        return NULL;
    struct text text = {record->bytes + start, field->element_size, length};
    if (!field->is_pointer)
        return text_copy(room, text);
    memcpy(&text.units, record->bytes + start, sizeof text.units);
    return follow_pointer(record->payloads, text, room);
}

static const char *read_message(const struct payloads *payloads, const struct payload *payload,
                                const struct schema *schema, char *room)
{
    /* No initializer, which would clear the starts for every event. */
    struct record record;
    record.payloads = payloads;
    record.schema = schema;
    record.bytes = payload->bytes;
    record.size = payload->size == SIZE_MAX ? schema->size : payload->size;
    if (payload->size == SIZE_MAX &&
        (record.size == NOT_KNOWN || !is_readable(record.bytes, record.size)))
        return NULL;
    return message_in(&record, room);
}

const char *payload_message(const struct payloads *payloads, char room[RANGE_NAME_SIZE])
{
    for (size_t i = payloads->at ? payloads->count : 0; i-- > 0;) {
        const struct payload *payload = &payloads->at[i];
        const struct schema *schema = schema_find(payloads->domain, payload->schema_id);
        if (!schema || !schema->has_message || !is_present(payload))
            continue;
        const char *message = read_message(payloads, payload, schema, room);
        if (!message) {
            ranges_count_error();
            WARN_ONCE("cannot read the message of an NVTX payload by its schema; the range or mark "
                      "is recorded without it");
            return NULL;
        }
        if (message[0])
            return message;
    }
    return NULL;
}

static const char *name_without_message(const struct range_domain *domain,
                                        const struct payload *payload, char *room)
{
    if (payload->schema_id >= TYPE_STRING && payload->schema_id <= TYPE_STRING_UTF32) {
        size_t unit_size = size_of_type(payload->schema_id);
        struct text text = {payload->bytes, unit_size, payload->size / unit_size};
        return is_present(payload) ? text_copy(room, text) : "";
    }
    const struct schema *schema = schema_find(domain, payload->schema_id);
    return schema ? schema->name : "";
}

const char *payload_name(const struct payloads *payloads, char room[RANGE_NAME_SIZE])
{
    const char *name = payload_message(payloads, room);
    for (size_t i = 0; !name && payloads->at && i < payloads->count; i++) {
        const char *other = name_without_message(payloads->domain, &payloads->at[i], room);
        name = other[0] ? other : NULL;
    }
    return name ? name : UNNAMED_PAYLOAD;
}
