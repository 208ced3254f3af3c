/* Counts, units and shares. */
#include "lib/analysis/util/human.h"

#include <inttypes.h>
#include <stdio.h>

struct short_text human_count(int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    int length = snprintf(digits, sizeof digits, "%" PRId64, value);
    struct short_text result = {""};
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct short_text human_value(int64_t value, enum cct_unit unit)
{
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
    static const char *const times[] = {"ns", "us", "ms", "s", NULL};
    if (unit == CCT_UNIT_COUNT)
        return human_count(value);
    const char *const *names = unit == CCT_UNIT_BYTES ? sizes : times;
    double scaled = (double)value;
    int step = 0;
    for (; scaled >= 999.5 && names[step + 1]; step++)
        scaled /= unit == CCT_UNIT_BYTES ? 1024 : 1000;
    int decimals = step == 0 ? 0 : (scaled < 99.95) + (scaled < 9.995);
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, scaled, names[step]);
    return result;
}

struct short_text human_value_or_dash(int64_t value, enum cct_unit unit)
{
    return value ? human_value(value, unit) : (struct short_text){"-"};
}

struct short_text human_share(int64_t part, int64_t whole)
{
    struct short_text result = {"-"};
    double percent = whole > 0 ? 100.0 * (double)part / (double)whole : 0;
    if (percent > 0 && percent < 0.05)
        return (struct short_text){"<0.1%"};
    if (percent > 0)
        snprintf(result.text, sizeof result.text, "%.1f%%", percent);
    return result;
}
