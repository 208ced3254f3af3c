/* Widths, and short names. */
#include "lib/cli/common/text.h"

#include "cct/base/words.h"
#include "lib/analysis/tree/frameworks.h"
#include "lib/analysis/util/function_name.h"
#include "lib/analysis/util/utf8.h"
#include "lib/common/text/parse.h"

#include <ctype.h>
#include <langinfo.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <uniwidth.h>

#define STANDARD "std::"

enum {
    DEFAULT_WIDTH = 80,
    DEFAULT_HEIGHT = 50,
    LEAST_WIDTH = 60,
    /* A name longer than this loses its template arguments even where it would fit. */
    READABLE_NAME = 48,
    /* What is left of a name beside the words that tell it from others. */
    LEAST_STEM = 10,
    /* Telling them apart takes time by the square of their number. */
    MOST_LOOKALIKES = 200,
};

/* All 0 unless standard output is a terminal. */
static struct winsize window_size(void)
{
    struct winsize window;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window : (struct winsize){0};
}

/* The variable's value if it is a count, else `measured`. */
static size_t stated_size(const char *variable, size_t measured)
{
    const char *text = getenv(variable);
    uint64_t size = 0;
    if (text)
        parse_count(text, &size);
    return size ? (size_t)MIN(size, UINT16_MAX) : measured;
}

size_t text_width(void)
{
    size_t width = stated_size("COLUMNS", window_size().ws_col);
    return width ? MAX(width, LEAST_WIDTH) : DEFAULT_WIDTH;
}

bool text_has_width(void)
{
    return stated_size("COLUMNS", 0) > 0 || isatty(STDOUT_FILENO);
}

size_t text_height(void)
{
    size_t height = stated_size("LINES", window_size().ws_row);
    return height ? height : DEFAULT_HEIGHT;
}

bool text_has_height(void)
{
    return stated_size("LINES", window_size().ws_row) > 0;
}

size_t text_rows(size_t columns)
{
    return text_has_width() && columns ? (columns - 1) / text_width() + 1 : 1;
}

/* The bytes up to where a line may be broken. In a file or a pipe that is never inside a name. */
static size_t word_length(const char *text)
{
    size_t plain = strcspn(text, " ");
    if (strcspn(text, "<(") > plain || text_has_width())
        return plain;
    size_t level = 0;
    const char *at = text;
    for (; *at && (level > 0 || *at != ' '); at++) {
        if (cct_starts_with(at, ANONYMOUS_SCOPE))
            at += strlen(ANONYMOUS_SCOPE) - 1;
        level += *at == '<' && at != text;
        level -= *at == '>' && level > 0;
    }
    return level ? plain : (size_t)(at - text);
}

unsigned write_wrapped(FILE *out, const char *text, size_t column, size_t indent)
{
    unsigned lines = 1;
    for (bool follows = false; *text;) {
        size_t length = word_length(text);
        bool breaks = follows && column + 1 + length > text_width();
        if (out)
            fprintf(out, "%s%*s%.*s", breaks ? "\n" : "", breaks ? (int)indent : follows, "",
                    (int)length, text);
        column = (breaks ? indent : column + follows) + length;
        lines += breaks;
        follows |= length > 0;
        text += length + strspn(text + length, " ");
    }
    return lines;
}

bool text_has_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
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
        if (cct_starts_with(at, ANONYMOUS_SCOPE)) {
            at += strlen(ANONYMOUS_SCOPE);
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

/* An overload's name says more than the end of its parameters. */
static void drop_parameters(char *name)
{
    const char *list = parameter_list(name);
    const char *rest = list ? strrchr(list, ')') : NULL;
    if (rest && rest > list + strlen("(" ELLIPSIS))
        memmove(mempcpy(name + (list - name), "(" ELLIPSIS, strlen("(" ELLIPSIS)), rest,
                strlen(rest) + 1);
}

/* For the caller to free; NULL when memory is short. */
static char *shorten(const char *name, size_t width)
{
    char *shorter = calloc(strlen(name) * sizeof ELLIPSIS + 1, 1);
    if (!shorter)
        return NULL;
    if (cct_starts_with(name, AUTOGRAD_NAMESPACE))
        name += strlen(AUTOGRAD_NAMESPACE);
    drop_arguments(shorter, name, SIZE_MAX);
    for (size_t depth = 2; depth-- > 0;) {
        size_t columns = text_columns(shorter);
        if (columns > width || columns > READABLE_NAME)
            drop_arguments(shorter, name, depth);
    }
    if (text_columns(shorter) > MIN(width, READABLE_NAME))
        drop_parameters(shorter);
    /* The end says most. No character has fewer bytes than columns, so the parts will fit. */
    size_t room = width - strlen(ELLIPSIS);
    if (text_columns(shorter) > width)
        utf8_drop_middle(shorter, room / 3, room - room / 3);
    return shorter;
}

void write_short_name(FILE *out, const char *name, size_t width)
{
    char *shorter = shorten(name, width);
    fputs(shorter ? shorter : name, out);
    free(shorter);
}

const char *short_name(struct string_pool *strings, const char *name, size_t width)
{
    char *shorter = text_has_width() ? shorten(name, width) : NULL;
    const char *kept = shorter ? pool_raw(strings, shorter) : name;
    free(shorter);
    return kept;
}

void print_short_name(const char *name, size_t width)
{
    if (text_has_width())
        write_short_name(stdout, name, width);
    else
        fputs(name, stdout);
}

/* Spares most names the shortening: those that begin otherwise, with nothing that it would drop. */
static bool may_resemble(const char *name, const char *shorter)
{
    size_t same = 0;
    while (name[same] && name[same] == shorter[same] && name[same] != '<')
        same++;
    return name[same] == shorter[same] || shorter[same] == ELLIPSIS[0] ||
           name[same] == ANONYMOUS_SCOPE[0] || cct_starts_with(name, AUTOGRAD_NAMESPACE);
}

static bool are_of_one_template(const char *name, const char *other)
{
    char *stems[] = {calloc(strlen(name) + 1, sizeof ELLIPSIS),
                     calloc(strlen(other) + 1, sizeof ELLIPSIS)};
    bool are_equal = stems[0] && stems[1];
    if (are_equal) {
        drop_arguments(stems[0], name, 0);
        drop_arguments(stems[1], other, 0);
        are_equal = strcmp(stems[0], stems[1]) == 0;
    }
    free(stems[0]);
    free(stems[1]);
    return are_equal;
}

/*
 * Moves to the front, each once, the names that are shortened as `name` is, and the other instances
 * of its template, which its mark must not suggest. Returns how many; 0 if it needs no mark.
 */
static size_t keep_lookalikes(const char *name, size_t width, const char **names, size_t count)
{
    char *own = shorten(name, width);
    size_t kept = 0;
    size_t alike = 0;
    for (size_t i = 0; own && i < count && kept < MOST_LOOKALIKES; i++) {
        if (!may_resemble(names[i], own))
            continue;
        size_t earlier = 0;
        while (earlier < kept && strcmp(names[earlier], names[i]) != 0)
            earlier++;
        char *other = earlier == kept ? shorten(names[i], width) : NULL;
        bool is_alike = other && strcmp(own, other) == 0;
        alike += is_alike;
        if (is_alike || (other && are_of_one_template(name, names[i])))
            names[kept++] = names[i];
        free(other);
    }
    free(own);
    return alike > 1 ? kept : 0;
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80U;
}

/* The first place, not before `from`, at which one of `names` parts from `name`; or SIZE_MAX. */
static size_t next_parting(const char *name, size_t from, const char **names, size_t count)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (name[at] && name[at] == names[i][at])
            at++;
        if (name[at] != names[i][at] && at >= from && at < first)
            first = at;
    }
    return first;
}

/* The words of `name` at which the others part from it, each after a space; "" if too long. */
static struct short_text telling_words(const char *name, const char **names, size_t count)
{
    struct short_text words = {""};
    size_t used = 0;
    size_t end = 0;
    for (size_t at = 0; (at = next_parting(name, at, names, count)) != SIZE_MAX; at++) {
        if (at < end)
            continue;
        size_t start = at;
        while (start > end && is_in_word(name[start - 1]))
            start--;
        const char *space = used && start == end ? "" : " ";
        for (end = at + strspn(name + at, " ,*&-"); is_in_word(name[end]) || name[end] == ':';)
            end++;
        if (end > start + strlen(STANDARD) && cct_starts_with(name + start, STANDARD))
            start += strlen(STANDARD);
        if (used + 1 + end - start >= sizeof words.text)
            return (struct short_text){""};
        if (end > start)
            used += (size_t)sprintf(words.text + used, "%s%.*s", space, (int)(end - start),
                                    name + start);
    }
    return words;
}

void print_distinct_name(const char *name, size_t width, const char **names, size_t count)
{
    /* A short name may be given no more room than it takes. */
    count = keep_lookalikes(name, MAX(width, LEAST_STEM), names, count);
    if (count < 2 || !text_has_width()) {
        print_short_name(name, width);
        return;
    }
    struct short_text words = telling_words(name, names, count);
    char mark[sizeof words.text + sizeof "[]"];
    snprintf(mark, sizeof mark, " [%s]", words.text + 1);
    bool tells = words.text[0] && text_columns(mark) + LEAST_STEM <= width;
    unsigned rank = 1;
    for (size_t i = 0; i < count; i++) {
        int order = strcmp(names[i], name);
        rank += order < 0;
        if (tells && order != 0)
            tells = strcmp(telling_words(names[i], names, count).text, words.text) != 0;
    }
    if (!tells)
        snprintf(mark, sizeof mark, " #%u", rank);
    print_short_name(name, MAX(width, LEAST_STEM) - text_columns(mark));
    fputs(mark, stdout);
}
