/*
 * Walks the line from name to name. A NUL in it is a known end of an argument. An older profile has
 * only spaces, which an argument may hold too, so there a phrase is masked up to the next option.
 */
#include "cct/format/secrets.h"

#include "cct/base/words.h"
#include "cct/format/secret_names.h"

#include <stdlib.h>
#include <string.h>

#define MASK "***"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define NAME_BYTES LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" CCT_DIGITS "_.-"
#define URL_SIGNATURES "sig|signature|x-amz-signature|x-goog-signature"
#define AFTER_HOST "/?#;,'\"" CCT_BLANKS

struct line {
    char *start;
    char *end;
    bool is_cut;
    bool has_changed;
};

/* Closes the line up behind a text that is no longer than the old one, and returns what follows. */
static char *replace(struct line *line, char *old, size_t length, const char *text, size_t size)
{
    line->has_changed |= size != length || memcmp(old, text, size) != 0;
    memcpy(old, text, size);
    memmove(old + size, old + length, (size_t)(line->end - old) - length + 1);
    line->end -= length - size;
    return old + size;
}

static char *mask(struct line *line, char *secret, size_t length)
{
    return replace(line, secret, length, MASK, length < strlen(MASK) ? length : strlen(MASK));
}

/* The end of an argument is in every set. */
static bool is_in(char byte, const char *set)
{
    return strchr(set, byte) != NULL;
}

static size_t length_before(const char *text, size_t length, const char *stop)
{
    const char *found = memmem(text, length, stop, strlen(stop));
    return found ? (size_t)(found - text) : length;
}

/* Names that no user has: localhost, and those with two dots or a common domain. */
static bool is_host(const char *name, size_t length)
{
    const char *dot = memrchr(name, '.', length);
    if (!dot)
        return cct_span_is_one_of(name, length, "localhost");
    return memchr(name, '.', length) != dot ||
           cct_span_is_one_of(dot, (size_t)(name + length - dot), ".com|.org|.net|.edu|.gov|.io");
}

/*
 * How far a URL's credentials may reach, given the `length` that its grammar allows. People leave
 * any byte of a password unescaped, so what looks like a port may be the start of one.
 */
static size_t reach_of_credentials(const char *authority, size_t length)
{
    const char *colon = memchr(authority, ':', length);
    if (!colon || *authority == '[')
        return length;
    size_t word = length_before(authority, strcspn(authority, CCT_BLANKS), "://");
    size_t digits = strspn(colon + 1, CCT_DIGITS);
    if (memchr(authority, '@', length))
        return word;
    if (digits && colon + 1 + digits == authority + length)
        return is_host(authority, (size_t)(colon - authority)) ? length : word;
    return memchr(authority, '@', word) ? word : length_before(authority, strlen(authority), " -");
}

/* Each of these returns where the walk goes on. */
static char *mask_url(struct line *line, char *authority)
{
    size_t reach = reach_of_credentials(authority, strcspn(authority, AFTER_HOST));
    char *host = memrchr(authority, '@', reach);
    if (!host && line->is_cut && authority + reach == line->end)
        host = line->end;
    if (host)
        authority = mask(line, authority, (size_t)(host - authority));
    return authority + strcspn(authority, AFTER_HOST);
}

/*
 * user:password@host without a scheme, or Oracle's thin:user/password@host, whose password may be
 * in quotes. A container's image:tag@digest looks the same.
 */
static char *mask_login(struct line *line, char *password)
{
    size_t length = strcspn(password, ":'\"" CCT_BLANKS);
    if (password[length] == '"' && password[length - 1] == '/')
        length = strcspn(password, CCT_BLANKS);
    char *host = memrchr(password, '@', length);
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
    case '(':
        return ')';
    case '[':
        return ']';
    case '{':
        return '}';
    default:
        return '\0';
    }
}

/* The length of a value in quotes or brackets, with them and all that they nest; or 0. */
static size_t enclosed_length(const char *value)
{
    const char *at = value;
    char quote = '\0';
    for (size_t depth = 0; *at && (at == value ? closing_of(*at) : depth || quote); at++) {
        if (at[0] == '\\' && at[1])
            at++;
        else if (quote)
            quote = (char)(*at == quote ? '\0' : quote);
        else if (is_in(*at, "\"'"))
            quote = *at;
        else
            depth = depth + is_in(*at, "([{") - is_in(*at, ")]}");
    }
    return (size_t)(at - value);
}

static size_t value_length(const char *value, enum cct_secrecy secrecy)
{
    size_t enclosed = enclosed_length(value);
    if (enclosed && is_in(value[enclosed], ",;)]}" CCT_BLANKS))
        return enclosed;
    size_t length = enclosed + strcspn(value + enclosed, CCT_BLANKS);
    if (secrecy != CCT_SECRET_PHRASE || strspn(value, MASK) == length)
        return length;
    return length + length_before(value + length, strlen(value + length), " -");
}

static char *mask_inside(struct line *line, char *value, size_t size)
{
    bool is_enclosed = size >= 2 && value[size - 1] == closing_of(*value);
    return is_enclosed ? mask(line, value + 1, size - 2) + 1 : mask(line, value, size);
}

/* The word or argument after the one that ends at `end`; or NULL. */
static char *next_word(const struct line *line, char *end)
{
    if (end == line->end || !is_in(*end, CCT_BLANKS))
        return NULL;
    return end + (*end ? strspn(end, CCT_BLANKS) : 1);
}

/* What follows NAME=, NAME = , NAME[0]=, NAME: or "NAME": ; or NULL. */
static char *assigned_value(const struct line *line, char *after_name)
{
    char *sign = after_name + strspn(after_name, "\\\"'[]" CCT_DIGITS);
    sign = next_word(line, sign) ? next_word(line, sign) : sign;
    if (*sign != '=' && (*sign != ':' || sign[1] == ':'))
        return NULL;
    char *next = next_word(line, sign + 1);
    /* An empty variable leaves nothing between --token= and the next option. */
    bool is_empty = next && *next == '-' && *sign == '=' && sign == after_name;
    return next && !is_empty ? next : sign + 1;
}

/* An option, Bearer, or a setting such as db.password; but no path, and no secret.txt. */
static bool takes_next_word(const struct line *line, const char *name, size_t length)
{
    if (*name == '-' || cct_span_is_one_of(name, length, "bearer"))
        return true;
    const char *dot = memrchr(name, '.', length);
    /* A word processor turns an option's dashes into one from outside ASCII. */
    return name > line->start && (is_in(name[-1], CCT_BLANKS) || (unsigned char)name[-1] > '~') &&
           (!dot || cct_name_kind_of(dot, (size_t)(name + length - dot)).secrecy);
}

/* A password may be anything, but a token is too random to look like -v or --dry-run. */
static bool is_option(const char *word, const char *name, struct cct_name_kind kind)
{
    if (word[0] != '-')
        return false;
    size_t length = strcspn(word, "=" CCT_BLANKS);
    bool is_long = word[1] == '-';
    if (kind.is_switch || (is_long && (length == 2 || kind.secrecy < CCT_SECRET_WORD)))
        return true;
    return (kind.secrecy != CCT_SECRET_PHRASE || *name != '-') &&
           (is_long ? strspn(word, LOWER "_.-") == length : length == 2);
}

static bool is_kept(const char *value, size_t size, enum cct_secrecy secrecy)
{
    return secrecy == CCT_SECRET_UNLESS_NUMBER && strspn(value, CCT_DIGITS ".,") >= size;
}

/* Masks the word after a name, and those after that if it is one of a list or may be a name too. */
static char *mask_following(struct line *line, char *name, size_t length, struct cct_name_kind kind)
{
    char *end = name + length;
    char *value = takes_next_word(line, name, length) ? next_word(line, end) : NULL;
    if (!value || is_option(value, name, kind))
        return end;
    bool is_list = kind.is_list && *name == '-';
    do {
        size_t size = value[-1] ? value_length(value, kind.secrecy) : strlen(value);
        if (is_kept(value, size, kind.secrecy))
            return end;
        size_t bytes = strspn(value, NAME_BYTES);
        bool lacks_value = bytes + strspn(value + bytes, "=:") == size;
        bool may_be_name = lacks_value && (*value == '-' || *name != '-');
        bool is_sign = lacks_value && size == 1 && !bytes;
        struct cct_name_kind own = cct_name_kind_of(value, may_be_name ? bytes : 0);
        end = mask_inside(line, value, size);
        is_list |= own.is_list;
        kind.secrecy = CCT_SECRET_WORD;
        value = is_list || is_sign || own.secrecy || own.is_login ? next_word(line, end) : NULL;
    } while (value && *value != '-');
    return end;
}

/* The value of --user may be USER:PASSWORD, unless it is a URL or a container's UID:GID. */
static char *mask_user(struct line *line, char *after_name, bool is_whole_argument)
{
    char *user = assigned_value(line, after_name);
    user = user ? user : next_word(line, after_name);
    if (!user)
        return after_name;
    is_whole_argument = !user[-1] || (is_whole_argument && *after_name == '=');
    size_t size = is_whole_argument ? strlen(user) : value_length(user, CCT_SECRET_WORD);
    size_t quotes = size >= 2 && is_in(*user, "\"'") && user[size - 1] == *user;
    char *colon = user + quotes + strspn(user + quotes, NAME_BYTES "@\\+");
    if (*user == '-' || *colon != ':' || strncmp(colon, "://", strlen("://")) == 0 ||
        strspn(user, CCT_DIGITS ":") == size)
        return after_name;
    return mask(line, colon + 1, (size_t)(user + size - quotes - (colon + 1)));
}

static char *mask_value(struct line *line, char *name, size_t length)
{
    char *after = name + length;
    char before = (char)(name > line->start ? name[-1] : ' ');
    bool is_in_query = (before == '?' || before == '&') && *after == '=';
    struct cct_name_kind kind = cct_name_kind_of(name, length);
    if (is_in_query && cct_span_is_one_of(name, length, URL_SIGNATURES))
        kind.secrecy = CCT_SECRET_WORD;
    if (!kind.secrecy && *after == ':')
        return mask_login(line, after + 1);
    if (!kind.secrecy)
        return kind.is_login ? mask_user(line, after, !before) : after;
    bool is_tag = before == '<' && *after == '>';
    char *value = is_tag || is_in_query ? after + 1 : assigned_value(line, after);
    if (!value)
        return mask_following(line, name, length, kind);
    size_t size = !before || !value[-1] ? strlen(value) : value_length(value, kind.secrecy);
    if (is_tag || is_in_query)
        size = strcspn(value, is_tag ? "<" : "&" CCT_BLANKS);
    return is_kept(value, size, kind.secrecy) ? after : mask_inside(line, value, size);
}

static void mask_line(struct line *line)
{
    for (char *at = line->start; at < line->end;) {
        size_t length = strspn(at, NAME_BYTES);
        if (strncmp(at + length, "://", strlen("://")) == 0)
            at = mask_url(line, at + length + strlen("://"));
        else
            at = length ? mask_value(line, at, length) : at + 1;
    }
}

/* Undoes a URL's %XX, however often it was applied, for the bytes that show. */
static size_t decode(char *plain, const char *word, size_t length)
{
    size_t size = 0;
    for (size_t i = 0; i < length; i++) {
        plain[size++] = word[i];
        plain[size] = '\0';
        char *end = NULL;
        long byte = size >= 3 && plain[size - 3] == '%' ? strtol(plain + size - 2, &end, 16) : 0;
        if (end == plain + size && byte > ' ' && byte <= '~') {
            size -= 2;
            plain[size - 1] = (char)byte;
        }
    }
    plain[size] = '\0';
    return size;
}

/* A word that hides a secret behind %XX is stored decoded. Few lines need its large frame. */
__attribute__((noinline)) static void mask_encoded(struct line *line)
{
    char plain[CCT_COMMAND_SIZE];
    for (char *word = line->start; word < line->end; word++) {
        size_t length = strcspn(word, CCT_BLANKS);
        size_t size = length < sizeof plain ? decode(plain, word, length) : length;
        struct line decoded = {plain, plain + size, line->is_cut && word + length == line->end,
                               false};
        if (size < length)
            mask_line(&decoded);
        word = decoded.has_changed
                   ? replace(line, word, length, plain, (size_t)(decoded.end - plain))
                   : word + length;
    }
}

void cct_mask_command(char *text, size_t size)
{
    struct line line = {text, text + size, size >= CCT_COMMAND_SIZE - 1, false};
    mask_line(&line);
    if (memchr(text, '%', (size_t)(line.end - text)))
        mask_encoded(&line);
    for (char *at = text; at + 1 < line.end; at++) {
        if (!*at)
            *at = ' ';
    }
}
