/*
 * Walks the line from name to name. A NUL in it is a known end of an argument. An older profile has
 * only spaces, which an argument may hold too, so there a phrase is masked up to the next option.
 */
#include "cct/secrets.h"

#include "cct/parse.h"
#include "cct/secret_names.h"

#include <string.h>

#define MASK "***"
#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_.-"
#define URL_SIGNATURES "sig|signature|x-amz-signature|x-goog-signature"
#define AFTER_HOST "/?#;,'\"" CCT_BLANKS

struct line {
    char *start;
    char *end;
    bool is_cut;
};

/* Closes the line up behind the mask, and returns what follows it. */
static char *mask(struct line *line, char *secret, size_t length)
{
    size_t kept = length < strlen(MASK) ? length : strlen(MASK);
    memset(secret, MASK[0], kept);
    memmove(secret + kept, secret + length, (size_t)(line->end - secret) - length + 1);
    line->end -= length - kept;
    return secret + kept;
}

/* The end of an argument is in every set. */
static bool is_in(char byte, const char *set)
{
    return strchr(set, byte) != NULL;
}

static bool has_password(const char *authority, size_t length)
{
    const char *colon = memchr(authority, ':', length);
    return colon && *authority != '[' &&
           (colon + 1 == authority + length ||
            colon + 1 + strspn(colon + 1, DIGITS) < authority + length);
}

/* Each of these returns where the walk goes on. */
static char *mask_url(struct line *line, char *authority)
{
    size_t length = strcspn(authority, AFTER_HOST);
    size_t word = strcspn(authority, CCT_BLANKS);
    char *host = memrchr(authority, '@', length);
    /* People leave a slash in a password unescaped. */
    bool goes_on = !host && has_password(authority, length);
    if (goes_on)
        host = memrchr(authority, '@', word);
    if (!host && line->is_cut && authority + (goes_on ? word : length) == line->end)
        host = line->end;
    if (host)
        authority = mask(line, authority, (size_t)(host - authority));
    return authority + strcspn(authority, AFTER_HOST);
}

/* user:password@host, without a scheme. A container's image:tag@digest looks the same. */
static char *mask_login(struct line *line, char *password)
{
    char *host = memrchr(password, '@', strcspn(password, ":/'\"" CCT_BLANKS));
    if (!host || strncmp(host, "@sha256", strlen("@sha256")) == 0)
        return password;
    return mask(line, password, (size_t)(host - password));
}

/* The quote or bracket that closes `opening`, or NUL. */
static char closing_of(char opening)
{
    switch (opening) {
    case '"':
    case '\'':
        return opening;
    case '[':
        return ']';
    case '{':
        return '}';
    default:
        return '\0';
    }
}

/* The length of a value in quotes or brackets, with them; or 0. */
static size_t enclosed_length(const char *value)
{
    char closing = closing_of(*value);
    if (!closing)
        return 0;
    const char *at = value + 1;
    while (*at && *at != closing)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    if (!*at)
        return (size_t)(at - value);
    return is_in(at[1], ",;)]}" CCT_BLANKS) ? (size_t)(at + 1 - value) : 0;
}

static size_t value_length(const char *value, enum cct_secrecy secrecy, bool is_in_query)
{
    size_t length = strcspn(value, is_in_query ? "&" CCT_BLANKS : CCT_BLANKS);
    if (is_in_query || strspn(value, MASK) == length)
        return length;
    if (enclosed_length(value))
        return enclosed_length(value);
    const char *option = strstr(value, " -");
    if (secrecy == CCT_SECRET_PHRASE)
        return option ? (size_t)(option - value) : strlen(value);
    return length;
}

/* What follows NAME=, NAME = , NAME: or "NAME": ; or NULL. */
static char *assigned_value(char *after_name)
{
    char *sign = after_name + strspn(after_name, "\\\"']");
    bool is_spaced = *sign == ' ';
    sign += strspn(sign, " ");
    if (*sign != '=' && (*sign != ':' || sign[1] == ':'))
        return NULL;
    return sign + 1 + (is_spaced || *sign == ':' ? strspn(sign + 1, " ") : 0);
}

/* An option, Bearer, or a setting such as WANDB.API_KEY; but no plain word, path or file name. */
static bool takes_next_word(const struct line *line, const char *name, size_t length)
{
    if (*name == '-' || cct_span_is_one_of(name, length, "bearer"))
        return true;
    const char *last = memrchr(name, '_', length);
    size_t last_length = last ? (size_t)(name + length - last) : 0;
    return last && name > line->start && is_in(name[-1], CCT_BLANKS) &&
           !memchr(last, '.', last_length) && cct_secrecy_of(last, last_length) >= CCT_SECRET_WORD;
}

/* The word after such a name, unless that is an option itself; or NULL. */
static char *following_value(const struct line *line, char *name, size_t length)
{
    char *value = name + length;
    if (value == line->end || !is_in(*value, CCT_BLANKS) || !takes_next_word(line, name, length))
        return NULL;
    value += *value ? strspn(value, CCT_BLANKS) : 1;
    bool is_option =
        value[0] == '-' && (value[1] == '-' || cct_secrecy_of(value, strspn(value, NAME_BYTES)));
    return is_option ? NULL : value;
}

static char *mask_value(struct line *line, char *name, size_t length)
{
    char *after = name + length;
    char *assigned = assigned_value(after);
    char *value = assigned ? assigned : following_value(line, name, length);
    if (!value)
        return after;
    bool starts_argument = name > line->start && !name[-1];
    bool is_in_query = name > line->start && (name[-1] == '?' || name[-1] == '&') && *after == '=';
    enum cct_secrecy secrecy = cct_secrecy_of(name, length);
    if (is_in_query && cct_span_is_one_of(name, length, URL_SIGNATURES))
        secrecy = CCT_SECRET_WORD;
    if (secrecy == CCT_NOT_SECRET)
        return *after == ':' ? mask_login(line, after + 1) : after;
    bool ends_argument = assigned ? starts_argument : !*after;
    size_t size = ends_argument ? strlen(value) : value_length(value, secrecy, is_in_query);
    if (secrecy == CCT_SECRET_UNLESS_NUMBER && strspn(value, DIGITS ".,") >= size)
        return after;
    bool is_enclosed = size >= 2 && value[size - 1] == closing_of(*value);
    return is_enclosed ? mask(line, value + 1, size - 2) : mask(line, value, size);
}

void cct_mask_command(char *text, size_t size)
{
    struct line line = {text, text + size, size >= CCT_COMMAND_SIZE - 1};
    for (char *at = text; at < line.end;) {
        size_t length = strspn(at, NAME_BYTES);
        if (strncmp(at + length, "://", strlen("://")) == 0)
            at = mask_url(&line, at + length + strlen("://"));
        else
            at = length ? mask_value(&line, at, length) : at + 1;
    }
    for (char *at = text; at + 1 < line.end; at++) {
        if (!*at)
            *at = ' ';
    }
}

/* The result moves to the end of the old text, so that the table's next string stays in place. */
void cct_mask_profile(struct cct_profile *profile, uint32_t first)
{
    struct cct_property *properties = profile->tables[CCT_PROPERTIES];
    char *strings = profile->tables[CCT_STRINGS];
    for (uint32_t i = first; i < profile->counts[CCT_PROPERTIES]; i++) {
        if (strcmp(strings + properties[i].key, "command") != 0)
            continue;
        char *text = strings + properties[i].value;
        size_t size = strlen(text);
        size_t kept = strnlen(text, CCT_COMMAND_SIZE - 1);
        text[kept] = '\0';
        cct_mask_command(text, kept);
        size_t spare = size - strlen(text);
        memmove(text + spare, text, size - spare);
        memset(text, ' ', spare);
        properties[i].value += (cct_string)spare;
    }
}
