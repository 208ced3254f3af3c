/* The program shares our ABI, so the sizes of C's types are our own. */
#include "lib/source/nvtx/layout.h"

/* By NVTX's numbers for them. Each is aligned to its size. */
/* clang-format off */
static const unsigned char type_sizes[] = {
    /* C's integers, each signed and unsigned, then those of 8 to 64 bits. */
    [TYPE_CHAR] = 1, 1, sizeof(short), sizeof(short), sizeof(int), sizeof(int), sizeof(long),
    sizeof(long), sizeof(long long), sizeof(long long), 1, 1, 2, 2, 4, 4, 8, 8,
    sizeof(float), sizeof(double), sizeof(long double),
    /* A size, an address, and four kinds of characters. */
    [TYPE_SIZE] = sizeof(size_t), sizeof(void *), sizeof(wchar_t), 1, 2, 4,
    /* A byte, and integers of 128 bits. */
    [32] = 1, 16, 16,
    /* Floats of 16 to 128 bits, bfloat16 and TensorFloat-32. */
    [42] = 2, 4, 8, 16, [50] = 2, [52] = 4,
    /* A range, a category, a colour, a scope, and two widths each of process and thread ids. */
    [67] = 8, 4, 4, 8, 4, 8, 4, 8,
    [TYPE_STRING] = 1, 1, 2, 4, [TYPE_REGISTERED_STRING] = 1,
};
/* clang-format on */

size_t size_of_type(uint64_t type)
{
    return type < sizeof type_sizes && type_sizes[type] ? type_sizes[type] : NOT_KNOWN;
}

static enum field_length length_of(uint64_t flags)
{
    /* NVTX does not say how wide such an offset is. */
    if (flags & (ENTRY_OFFSET_FROM_BASE | ENTRY_OFFSET_FROM_HERE))
        return LENGTH_UNKNOWN;
    switch (flags & ENTRY_ARRAY_MASK) {
    case 0:
    case ENTRY_ARRAY_FIXED:
        return LENGTH_FIXED;
    case ENTRY_ARRAY_TERMINATED:
        return LENGTH_TERMINATED;
    case ENTRY_ARRAY_LENGTH_IN_ENTRY:
        return LENGTH_IN_FIELD;
    case ENTRY_ARRAY_LENGTH_IN_PAYLOAD:
        return LENGTH_IN_PAYLOAD;
    default:
        return LENGTH_UNKNOWN;
    }
}

static void shape_as_text(struct field *field)
{
    field->is_text = true;
    if (field->length == LENGTH_FIXED && field->detail == 0) {
        field->is_pointer = true;
        field->length = LENGTH_TERMINATED;
    } else if (field->length == LENGTH_TERMINATED && field->detail > 0) {
        /* An array of strings of that length. */
        field->length = LENGTH_UNKNOWN;
    }
}

/* Our handle of a registered string points to its text. */
static void shape_as_handles(struct field *field, bool is_single)
{
    if (is_single && !field->is_pointer) {
        field->detail = 0;
        shape_as_text(field);
    } else {
        field->element_size = field->alignment = sizeof(void *);
    }
}

struct field field_of(const struct schema_entry *entry, const struct schema *nested, size_t packing)
{
    bool is_string = entry->type >= TYPE_STRING && entry->type <= TYPE_STRING_UTF32;
    bool is_single = !(entry->flags & ENTRY_ARRAY_MASK);
    bool has_sign = entry->type >= TYPE_CHAR && entry->type <= TYPE_UINT64;
    struct field field = {
        .offset = entry->offset,
        .detail = is_single && !is_string ? 1 : entry->detail,
        .nested = nested,
        .element_size = nested ? nested->size : size_of_type(entry->type),
        .alignment = nested ? nested->alignment : size_of_type(entry->type),
        .length = length_of(entry->flags),
        .is_pointer = entry->flags & (ENTRY_POINTER | ENTRY_DEEP_COPY),
        .is_integer = has_sign || entry->type == TYPE_SIZE,
        .is_signed = has_sign && entry->type % 2 == 1,
    };
    if (is_string)
        shape_as_text(&field);
    else if (entry->type == TYPE_REGISTERED_STRING)
        shape_as_handles(&field, is_single);
    if (field.is_pointer)
        field.alignment = sizeof(void *);
    else if (field.length == LENGTH_UNKNOWN)
        field.alignment = NOT_KNOWN;
    if (packing > 0 && packing < field.alignment && (packing == 1 || field.alignment != NOT_KNOWN))
        field.alignment = packing;
    return field;
}

static size_t sum(size_t a, size_t b)
{
    return a > NOT_KNOWN - b ? NOT_KNOWN : a + b;
}

size_t layout_align(size_t place, size_t alignment)
{
    if (place == 0)
        return 0;
    return alignment == NOT_KNOWN ? NOT_KNOWN
                                  : sum(place, (alignment - place % alignment) % alignment);
}

size_t field_start(const struct field *field, size_t end)
{
    return field->offset ? field->offset : layout_align(end, field->alignment);
}

size_t field_end(const struct field *field, size_t start, size_t count)
{
    size_t size = sizeof(void *);
    if (!field->is_pointer && __builtin_mul_overflow(count, field->element_size, &size))
        return NOT_KNOWN;
    return sum(start, size);
}
