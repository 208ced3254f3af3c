/* Units, shares, and short names. */
#include "lib/cli/report/text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uniwidth.h>

#define ELLIPSIS "..."
#define ANONYMOUS "(anonymous namespace)::"

enum {
    DEFAULT_WIDTH = 80,
    LEAST_WIDTH = 60,
    /* A name longer than this loses its template arguments even where it would fit. */
    READABLE_NAME = 48,
};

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

size_t text_width(void)
{
    const char *variable = getenv("COLUMNS");
    long width = variable ? strtol(variable, NULL, 10) : 0;
    struct winsize window;
    if (width <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    if (width <= 0)
        return DEFAULT_WIDTH;
    return width < LEAST_WIDTH ? LEAST_WIDTH : (size_t)width;
}

size_t text_columns(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* The length of an operator's name such as operator<<=, whose brackets enclose nothing; or 0. */
static size_t operator_length(const char *text)
{
    size_t length = strlen("operator");
    return strncmp(text, "operator", length) == 0 ? length + strspn(text + length, "<>=-") : 0;
}

/* Copies `name` with what lies inside more than `depth` pairs of angle brackets left out. */
static void drop_arguments(char *out, const char *name, size_t depth)
{
    size_t level = 0;
    for (const char *at = name; *at;) {
        size_t length = operator_length(at);
        if (strncmp(at, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
            at += strlen(ANONYMOUS);
            continue;
        }
        bool opens = !length && *at == '<' && at != name;
        level -= !length && *at == '>' && level > 0;
        length = length ? length : 1;
        if (level <= depth)
            out = mempcpy(out, at, length);
        if (opens && level++ == depth)
            out = stpcpy(out, ELLIPSIS);
        at += length;
    }
    *out = '\0';
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) != 0x80U;
}

/* The end of a name says most, so it gets two thirds of the room. */
static void print_without_middle(const char *name, size_t width)
{
    size_t room = width - strlen(ELLIPSIS);
    size_t size = strlen(name);
    /* No character has fewer bytes than columns, so these parts cannot be too wide. */
    size_t head = room / 3;
    size_t tail = size - (room - head);
    while (head > 0 && !starts_character(name[head]))
        head--;
    while (!starts_character(name[tail]))
        tail++;
    printf("%.*s" ELLIPSIS "%s", (int)head, name, name + tail);
}

void print_short_name(const char *name, size_t width)
{
    char *shorter = malloc(strlen(name) * sizeof ELLIPSIS + 1);
    if (shorter) {
        drop_arguments(shorter, name, SIZE_MAX);
        for (size_t depth = 2; depth-- > 0;) {
            size_t columns = text_columns(shorter);
            if (columns > width || columns > READABLE_NAME)
                drop_arguments(shorter, name, depth);
        }
        name = shorter;
    }
    if (text_columns(name) <= width)
        fputs(name, stdout);
    else
        print_without_middle(name, width);
    free(shorter);
}
