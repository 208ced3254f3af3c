/* Numbers are read in integers, so that 0.01 s is exactly 10 ms, and without the C locale. */
#include "lib/common/text/parse.h"

#include "cct/base/clock.h"

#include <string.h>

#define KIB UINT64_C(1024)

enum {
    /* Their product with any unit fits 128 bits. */
    MAX_DIGITS = 24,
    MAX_EXPONENT = 99,
    GROUP = 3,
};

__extension__ typedef unsigned __int128 wide;

/* `digits` times ten to the `exponent`. */
struct decimal {
    wide digits;
    int exponent;
    int count;
};

struct unit {
    /* Its spellings, with | between. */
    const char *words;
    uint64_t factor;
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

int parse_word(const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (cct_is_word(text, words[i]))
            return i;
    }
    return -1;
}

static bool is_one_of(const char *text, const char *words)
{
    return cct_span_is_one_of(text, strlen(text), words);
}

bool parse_flag(const char *text, bool *flag)
{
    bool is_yes = is_one_of(text, "1|y|yes|true|on|enable|enabled");
    if (!is_yes && !is_one_of(text, "0|n|no|false|off|disable|disabled"))
        return false;
    *flag = is_yes;
    return true;
}

/* Each of these returns what follows the part that it has read. */
static const char *read_digits(struct decimal *number, const char *at)
{
    for (; is_digit(*at) && number->count < MAX_DIGITS; at++, number->count++)
        number->digits = 10 * number->digits + (unsigned)(*at - '0');
    return at;
}

/* Only before a group of three, since 1,5 and 0,500 are fractions in much of the world. */
static const char *read_groups(struct decimal *number, const char *at)
{
    bool may_group = number->digits > 0 && number->count <= GROUP;
    while (may_group && *at && strchr(",_ ", *at) && strspn(at + 1, CCT_DIGITS) == GROUP)
        at = read_digits(number, at + 1);
    return at;
}

static const char *read_fraction(struct decimal *number, const char *at)
{
    const char *end = *at == '.' ? read_digits(number, ++at) : at;
    number->exponent -= (int)(end - at);
    return end;
}

static const char *read_exponent(struct decimal *number, const char *at)
{
    if (*at != 'e' && *at != 'E')
        return at;
    struct decimal power = {0};
    const char *end = read_digits(&power, at + 1 + (at[1] == '+' || at[1] == '-'));
    if (power.count == 0 || power.digits > MAX_EXPONENT)
        return at;
    number->exponent += at[1] == '-' ? -(int)power.digits : (int)power.digits;
    return end;
}

static const char *read_decimal(struct decimal *number, const char *at)
{
    at += strspn(at, CCT_BLANKS);
    at = read_groups(number, read_digits(number, at + (*at == '+')));
    return read_exponent(number, read_fraction(number, at));
}

static bool scale(struct decimal number, uint64_t factor, bool must_be_whole, uint64_t *result)
{
    wide value = number.digits * factor;
    for (; number.exponent > 0 && value <= UINT64_MAX; number.exponent--)
        value *= 10;
    for (; number.exponent < 0; number.exponent++, value /= 10) {
        if (must_be_whole && value % 10 != 0)
            return false;
    }
    if (value > UINT64_MAX)
        return false;
    *result = (uint64_t)value;
    return true;
}

static bool parse_amount(const char *text, const struct unit *units, bool must_be_whole,
                         uint64_t *amount)
{
    struct decimal number = {0};
    text = read_decimal(&number, text);
    while (units->words && !is_one_of(text, units->words))
        units++;
    return number.count > 0 && units->words && scale(number, units->factor, must_be_whole, amount);
}

const char *read_number(const char *text, struct fraction *fraction)
{
    struct decimal number = {0};
    struct fraction read;
    text = read_decimal(&number, text);
    struct decimal one = {.digits = 1, .exponent = number.exponent < 0 ? -number.exponent : 0};
    number.exponent += one.exponent;
    if (number.count == 0 || !scale(number, 1, true, &read.numerator) ||
        !scale(one, 1, true, &read.denominator))
        return NULL;
    *fraction = read;
    return text;
}

bool parse_count(const char *text, uint64_t *count)
{
    static const struct unit units[] = {{"", 1},           {"k", 1000},          {"m", 1000000},
                                        {"g", 1000000000}, {"t", 1000000000000}, {0}};
    return parse_amount(text, units, true, count);
}

bool parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {{"|b|byte|bytes", 1},        {"k|kb|ki|kib", KIB},
                                        {"m|mb|mi|mib", KIB << 10U}, {"g|gb|gi|gib", KIB << 20U},
                                        {"t|tb|ti|tib", KIB << 30U}, {0}};
    return parse_amount(text, units, false, bytes);
}

bool parse_time(const char *text, uint64_t *ns)
{
    static const struct unit units[] = {
        {"ns", 1},
        {"us|\u00b5s|\u03bcs", 1000},
        {"ms|msec|millisecond|milliseconds", 1000000},
        {"|s|sec|secs|second|seconds", CCT_NS_PER_SECOND},
        {"m|min|mins|minute|minutes", UINT64_C(60) * CCT_NS_PER_SECOND},
        {"h|hr|hour|hours", UINT64_C(3600) * CCT_NS_PER_SECOND},
        {"d|day|days", UINT64_C(86400) * CCT_NS_PER_SECOND},
        {0}};
    return parse_amount(text, units, false, ns);
}
