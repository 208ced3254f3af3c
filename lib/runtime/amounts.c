/* Reads numbers, and sizes such as 4096, 64k, 1.5 GB and 2GiB, whatever the program's locale. */
#include "lib/runtime/amounts.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"
#define SMALLEST 4096.0
/* The table's indexes have 32 bits. */
#define LARGEST (100.0 * 1024 * 1024 * 1024)
#define MOST_CONTEXTS 1e9
#define SHORTEST_PERIOD 0.01
#define LONGEST_PERIOD 86400.0

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static double read_number(const char **text)
{
    const char *at = *text;
    double number = 0;
    double divisor = 1;
    for (; is_digit(*at); at++)
        number = 10 * number + (*at - '0');
    for (at += *at == '.'; is_digit(*at); at++) {
        number = 10 * number + (*at - '0');
        divisor *= 10;
    }
    *text = at;
    return number / divisor;
}

/* Every prefix is a power of 1,024. */
static double read_unit(const char **text)
{
    static const char prefixes[] = "kKmMgGtT";
    const char *prefix = **text ? strchr(prefixes, **text) : NULL;
    *text += prefix != NULL;
    *text += prefix && strncasecmp(*text, "i", 1) == 0;
    *text += strncasecmp(*text, "b", 1) == 0;
    return prefix ? (double)(UINT64_C(1024) << (prefix - prefixes) / 2 * 10) : 1;
}

bool trace_limit_named(const char *text, uint64_t *bytes)
{
    text = text ? text + strspn(text, BLANKS) : TRACE_LIMIT_DEFAULT;
    double size = read_number(&text);
    text += strspn(text, BLANKS);
    size *= read_unit(&text);
    bool valid = !text[strspn(text, BLANKS)] && size >= SMALLEST && size <= LARGEST;
    if (valid)
        *bytes = (uint64_t)size;
    else
        trace_limit_named(NULL, bytes);
    return valid;
}

static bool is_number_between(const char *text, double least, double most, double *number)
{
    text += strspn(text, BLANKS);
    *number = read_number(&text);
    return !text[strspn(text, BLANKS)] && *number >= least && *number <= most;
}

bool max_contexts_named(const char *text, uint32_t *count)
{
    double number;
    bool valid = is_number_between(text ? text : MAX_CONTEXTS_DEFAULT, 1, MOST_CONTEXTS, &number) &&
                 number == (uint32_t)number;
    if (valid)
        *count = (uint32_t)number;
    else
        max_contexts_named(NULL, count);
    return valid;
}

bool stage_period_named(const char *text, uint32_t *ms)
{
    double seconds;
    bool valid = is_number_between(text ? text : STAGE_PERIOD_DEFAULT, SHORTEST_PERIOD,
                                   LONGEST_PERIOD, &seconds);
    if (valid)
        *ms = (uint32_t)(seconds * 1000);
    else
        stage_period_named(NULL, ms);
    return valid;
}
