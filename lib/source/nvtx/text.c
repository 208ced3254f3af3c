/* Decodes by itself, because iconv allocates and locks. */
#include "lib/source/nvtx/text.h"

#include "lib/common/text/utf8.h"
#include "lib/source/nvtx/readable.h"

#include <string.h>

enum {
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_COUNT = 0x400,
    FIRST_PAIRED = 0x10000,
    LAST_CHARACTER = 0x10FFFF,
};

static uint32_t unit_at(struct text text, size_t index)
{
    if (index >= text.length)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text.units + index * text.unit_size;
    uint16_t half;
    uint32_t whole;
    switch (text.unit_size) {
    case sizeof half:
        memcpy(&half, bytes, sizeof half);
        return half;
    case sizeof whole:
        memcpy(&whole, bytes, sizeof whole);
        return whole;
    default:
        return *bytes;
    }
}

/* 0 at the end, and for an invalid one. */
static uint32_t next_character(struct text text, size_t *index)
{
    uint32_t unit = unit_at(text, (*index)++);
    if (text.unit_size == sizeof(uint16_t) && unit - HIGH_SURROGATES < SURROGATE_COUNT) {
        uint32_t low = unit_at(text, (*index)++) - LOW_SURROGATES;
        uint32_t high = unit - HIGH_SURROGATES;
        return low < SURROGATE_COUNT ? FIRST_PAIRED + high * SURROGATE_COUNT + low : 0;
    }
    return unit - HIGH_SURROGATES < 2 * SURROGATE_COUNT || unit > LAST_CHARACTER ? 0 : unit;
}

static void copy_wide(char utf8[RANGE_NAME_SIZE], struct text text)
{
    char *end = utf8;
    size_t index = 0;
    for (uint32_t character; (character = next_character(text, &index));) {
        if ((size_t)(end - utf8) + character_size(character) >= RANGE_NAME_SIZE)
            break;
        end = put_character(end, character);
    }
    *end = '\0';
}

const char *text_copy(char utf8[RANGE_NAME_SIZE], struct text text)
{
    if (text.unit_size > 1) {
        copy_wide(utf8, text);
    } else if (text.length >= RANGE_NAME_SIZE) {
        range_name_copy(utf8, text.units);
    } else {
        size_t length = strnlen(text.units, text.length);
        memcpy(utf8, text.units, length);
        utf8[length] = '\0';
    }
    return utf8;
}

const char *text_copy_checked(char utf8[RANGE_NAME_SIZE], struct text text)
{
    /* No more than this is read, and no page after that of the zero. */
    text.length = text.length < RANGE_NAME_SIZE ? text.length : RANGE_NAME_SIZE;
    size_t checked = 0;
    for (size_t index = 0; index < text.length; index++) {
        while (checked < (index + 1) * text.unit_size) {
            size_t more = readable_in_page((uintptr_t)text.units + checked);
            if (more == 0)
                return NULL;
            checked += more;
        }
        if (unit_at(text, index) == 0)
            break;
    }
    return text_copy(utf8, text);
}

const char *to_utf8(char utf8[RANGE_NAME_SIZE], const wchar_t *text)
{
    return text_copy(utf8, (struct text){text, sizeof *text, text ? SIZE_MAX : 0});
}
