/* Finds the numbers in a name: runs of digits, addresses, hashes and UUIDs. */
#include "lib/common/text/numbered.h"

#include "cct/base/hash.h"
#include "cct/base/words.h"
#include "lib/common/text/utf8.h"

#define HEX_DIGITS CCT_DIGITS "abcdefABCDEF"

enum {
    /* Shorter words of hex digits are more often names, as fc1 and add2 are. */
    SHORTEST_HASH = 6
};

/* Whatever the program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static size_t hex_word_length(const char *at)
{
    if (at[0] == '0' && at[1] == 'x')
        return 2 + strspn(at + 2, HEX_DIGITS);
    size_t length = strspn(at, HEX_DIGITS "-");
    bool is_hash =
        length >= SHORTEST_HASH && !is_in_word(at[length]) && strspn(at, CCT_DIGITS "-") < length;
    return is_hash ? length : 0;
}

static size_t number_length(const char *name, const char *at)
{
    if (at[0] == ANY_NUMBER[0] && strncmp(at, ANY_NUMBER, strlen(ANY_NUMBER)) == 0)
        return strlen(ANY_NUMBER);
    if (!is_hex_digit(*at))
        return 0;
    size_t length = at == name || !is_in_word(at[-1]) ? hex_word_length(at) : 0;
    return length || !is_digit(*at) ? length : strspn(at, CCT_DIGITS);
}

static bool follows(const char *name, const char *at, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(at - name) >= length && memcmp(at - length, text, length) == 0;
}

/* PyTorch's emit_nvtx numbers every call of an operator, and ends with its inputs' numbers. */
static bool is_pytorch_counter(const char *name, const char *at)
{
    static const char inputs[] = "input_op_ids = ";
    return follows(name, at, "seq = ") || follows(name, at, "op_id = ") ||
           memmem(name, (size_t)(at - name), inputs, strlen(inputs));
}

struct name_number next_number(const char *name, struct name_number last)
{
    unsigned place = last.start ? last.place + (last.place + 1 < NUMBER_PLACES) : 0;
    for (const char *at = last.start ? last.start + last.length : name; *at; at++) {
        size_t length = number_length(name, at);
        if (length > 0)
            return (struct name_number){at, length, place};
    }
    return (struct name_number){0};
}

bool is_counter(const char *name, struct name_number number)
{
    return number.start[0] == ANY_NUMBER[0] || is_pytorch_counter(name, number.start);
}

uint64_t family_of(const char *name)
{
    uint64_t hash = 0;
    const char *rest = name;
    for (struct name_number number = {0}; (number = next_number(name, number)).start;) {
        hash = cct_hash_bytes(hash, rest, (size_t)(number.start - rest));
        rest = number.start + number.length;
    }
    return cct_hash_string(hash, rest);
}

/* False if the text had to be cut. */
static bool append(char **end, const char *limit, const char *text, size_t length)
{
    size_t room = (size_t)(limit - *end);
    size_t kept = length <= room ? length : whole_characters(text, room);
    *end = mempcpy(*end, text, kept);
    return kept == length;
}

const char *replace_numbers(char *copy, size_t size, const char *name, uint32_t places)
{
    char *end = copy;
    const char *limit = copy + size - 1;
    const char *rest = name;
    bool fits = true;
    for (struct name_number number = {0}; fits && (number = next_number(name, number)).start;) {
        if (!(places >> number.place & 1U))
            continue;
        fits = append(&end, limit, rest, (size_t)(number.start - rest)) &&
               append(&end, limit, ANY_NUMBER, strlen(ANY_NUMBER));
        rest = number.start + number.length;
    }
    if (fits)
        append(&end, limit, rest, strlen(rest));
    *end = '\0';
    return copy;
}
