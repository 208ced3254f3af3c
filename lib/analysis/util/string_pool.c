/* The string pool, and the one place where users' bytes are made safe to show. */
#include "lib/analysis/util/string_pool.h"

#include "cct/base/hash.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unictype.h>
#include <unistr.h>

/* Leaves in `collisions` the second word of the key under which `text` belongs. */
static const char *find(const struct string_pool *strings, const char *text, uint64_t hash,
                        uint64_t *collisions)
{
    for (const struct cct_map_value *known;
         (known = cct_map_find(&strings->index, hash, *collisions)); ++*collisions) {
        if (strcmp(known->pointer, text) == 0)
            return known->pointer;
    }
    return NULL;
}

const char *pool_find(const struct string_pool *strings, const char *text)
{
    return find(strings, text, cct_hash_string(0, text), &(uint64_t){0});
}

static const char *out_of_memory(struct string_pool *strings)
{
    strings->failed = true;
    return "";
}

const char *pool_raw(struct string_pool *strings, const char *text)
{
    uint64_t hash = cct_hash_string(0, text);
    uint64_t collisions = 0;
    const char *known = find(strings, text, hash, &collisions);
    if (known)
        return known;
    size_t size = strlen(text) + 1;
    char *copy = cct_arena_alloc(&strings->arena, size);
    if (!copy || !cct_map_put(&strings->index, hash, collisions,
                              (struct cct_map_value){.id = 1, .pointer = copy}))
        return out_of_memory(strings);
    return memcpy(copy, text, size);
}

/*
 * Direction overrides and characters without width make one name look like another. The joiners
 * stay, since Persian and Indic words need them.
 */
static bool is_invisible(ucs4_t character)
{
    return uc_is_property_default_ignorable_code_point(character) &&
           !uc_is_property_join_control(character) && !uc_is_property_variation_selector(character);
}

/* XML, and so SVG, forbids the last two. */
static bool is_printable(ucs4_t character)
{
    if (character < 0x7F)
        return character >= ' ';
    return !uc_is_cntrl(character) && !is_invisible(character) && character != 0xFFFE &&
           character != 0xFFFF;
}

static size_t printable_length(const char *text)
{
    const uint8_t *end = (const uint8_t *)text;
    ucs4_t character;
    for (int size; (size = u8_strmbtouc(&character, end)) > 0 && is_printable(character);)
        end += size;
    return (size_t)(end - (const uint8_t *)text);
}

void write_printable(FILE *out, const char *text)
{
    while (*text) {
        text += fwrite(text, 1, printable_length(text), out);
        if (ferror(out))
            return;
        if (*text)
            fprintf(out, "\\x%02x", (unsigned char)*text++);
    }
}

const char *pool_text(struct string_pool *strings, const char *text)
{
    if (!text[printable_length(text)])
        return pool_raw(strings, text);
    char *printable = NULL;
    size_t size;
    FILE *out = open_memstream(&printable, &size);
    if (!out)
        return out_of_memory(strings);
    write_printable(out, text);
    const char *name = fclose(out) == 0 ? pool_raw(strings, printable) : out_of_memory(strings);
    free(printable);
    return name;
}

const char *pool_format(struct string_pool *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return out_of_memory(strings);
    const char *name = pool_text(strings, text);
    free(text);
    return name;
}

void pool_free(struct string_pool *strings)
{
    cct_map_free(&strings->index);
    cct_arena_free(&strings->arena);
}
