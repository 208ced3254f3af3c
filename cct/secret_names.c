/* Splits a name into its words, as in api-key, API_KEY and apiKey, and looks at each. */
#include "cct/secret_names.h"

#include "cct/parse.h"

#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* These may end a longer word, as in apikey and PGPASSWORD. */
#define PHRASES "password|passwords|passwd|passphrase|passcode|secret|secrets|authorization"
#define WORDS "token|key|credential|credentials"
#define PLURALS "tokens|keys"
#define NOT_KEYS "monkey|donkey|turkey|hockey|hotkey|monkeys|hotkeys"

/* These count only as a name's last word. */
#define SHORT_PHRASES "pass|pwd|pw|cookie"
#define SHORT_WORDS "auth|bearer|jwt|creds"

/* A name that starts or ends with one of these only speaks about a secret. */
#define HARMLESS_FIRST "no|num|max|min"
#define HARMLESS_LAST "file|path|dir|type|size|length|count"

static bool ends_in_one_of(const char *text, size_t length, const char *endings)
{
    size_t start = 0;
    while (start < length && !cct_span_is_one_of(text + start, length - start, endings))
        start++;
    return start < length;
}

static enum cct_secrecy secrecy_of_word(const char *word, size_t length, bool is_last)
{
    if (ends_in_one_of(word, length, PHRASES) ||
        (is_last && cct_span_is_one_of(word, length, SHORT_PHRASES)))
        return CCT_SECRET_PHRASE;
    if (is_last && cct_span_is_one_of(word, length, SHORT_WORDS))
        return CCT_SECRET_WORD;
    if (cct_span_is_one_of(word, length, NOT_KEYS))
        return CCT_NOT_SECRET;
    if (ends_in_one_of(word, length, WORDS))
        return is_last ? CCT_SECRET_WORD : CCT_SECRET_UNLESS_NUMBER;
    return ends_in_one_of(word, length, PLURALS) ? CCT_SECRET_UNLESS_NUMBER : CCT_NOT_SECRET;
}

static const char *next_word(const char *at, const char *end)
{
    while (at < end && !strchr(LOWER UPPER, *at))
        at++;
    return at;
}

enum cct_secrecy cct_secrecy_of(const char *name, size_t length)
{
    const char *end = name + length;
    const char *first = next_word(name, end);
    enum cct_secrecy secrecy = CCT_NOT_SECRET;
    for (const char *word = first, *next; word < end; word = next) {
        size_t size = strspn(word, UPPER);
        size += strspn(word + size, LOWER);
        next = next_word(word + size, end);
        if ((word == first && cct_span_is_one_of(word, size, HARMLESS_FIRST)) ||
            (next >= end && cct_span_is_one_of(word, size, HARMLESS_LAST)))
            return CCT_NOT_SECRET;
        enum cct_secrecy own = secrecy_of_word(word, size, next >= end);
        secrecy = own > secrecy ? own : secrecy;
    }
    return secrecy;
}
