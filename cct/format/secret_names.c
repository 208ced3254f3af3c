/* Splits a name into its words, as in api-key, API_KEY and apiKey, and looks at each. */
#include "cct/format/secret_names.h"

#include "cct/base/words.h"

#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* These count anywhere in a word, as in PGPASSWORD and passwordhash. */
#define PHRASES "password|passwd|passphrase|passcode|secret|authorization"
#define STEMS "token|apikey|credential"

/* These may end a longer word, as in sshkey. */
#define WORDS "token|key|credential|credentials|tokenvalue|keyvalue"
#define PARTS "keys|keyid|keydata|keystr|keystring|keyhex"
#define PLURALS "tokens|keys|secrets|passwords"

/* So may these, but only a name's last word. */
#define SHORT_PHRASES "pass|pwd|pw|cookie"
#define SHORT_WORDS "auth|bearer|jwt|creds|psk"

#define ORDINARY_STEMS "tokeniz|tokenis|secretar|secretion|passwordless"
#define ORDINARY_WORDS                                                                             \
    "monkey|donkey|turkey|hockey|hotkey|monkeys|hotkeys|bypass|compass|surpass|lowpass|highpass|"  \
    "bandpass|onepass|twopass|singlepass|multipass|subpass|renderpass|npass|npw"

/* Beside one of these, even a number is a key or a token. */
#define GRANTS "api|access|auth|private"
#define AMOUNTS "num|max|min"
#define SWITCHES "no|use|with|without|ask|prompt|enable|disable|skip|show|require"
#define LOGINS "u|user|username|userid|userinfo|login"

/* A name that ends with one of these only speaks about a secret. */
#define HARMLESS_LAST "file|path|dir|type|size|length|count|stdin"

struct word {
    const char *text;
    size_t length;
};

static bool is_one_of(struct word word, const char *words)
{
    return cct_span_is_one_of(word.text, word.length, words);
}

/* The length of the longest of `endings` that the word has, or 0. */
static size_t ending_length(struct word word, const char *endings)
{
    while (word.length > 0 && !is_one_of(word, endings))
        word = (struct word){word.text + 1, word.length - 1};
    return word.length;
}

static bool contains_one_of(struct word word, const char *parts)
{
    for (size_t size; *parts; parts += size + (parts[size] == '|')) {
        size = strcspn(parts, "|");
        for (size_t at = 0; at + size <= word.length; at++) {
            size_t same = 0;
            while (same < size && (word.text[at + same] | ('a' - 'A')) == parts[same])
                same++;
            if (same == size)
                return true;
        }
    }
    return false;
}

static enum cct_secrecy secrecy_of_word(struct word word, bool is_last)
{
    if (is_one_of(word, ORDINARY_WORDS))
        return CCT_NOT_SECRET;
    bool is_ordinary = contains_one_of(word, ORDINARY_STEMS);
    if ((!is_ordinary && contains_one_of(word, PHRASES)) ||
        (is_last && ending_length(word, SHORT_PHRASES)))
        return CCT_SECRET_PHRASE;
    if (is_last && ending_length(word, WORDS "|" SHORT_WORDS))
        return CCT_SECRET_WORD;
    return ending_length(word, WORDS "|" PARTS) || (!is_ordinary && contains_one_of(word, STEMS))
               ? CCT_SECRET_UNLESS_NUMBER
               : CCT_NOT_SECRET;
}

/* Its length is 0 at the name's end. */
static struct word word_after(struct word word, const char *end)
{
    const char *at = word.text + word.length;
    while (at < end && !strchr(LOWER UPPER, *at))
        at++;
    size_t length = at < end ? strspn(at, UPPER) : 0;
    return (struct word){at, at < end ? length + strspn(at + length, LOWER) : 0};
}

/* As file in --key-file and --tokenfile, but not in --secret-profile. */
static bool is_harmless_last(struct word word)
{
    size_t ending = ending_length(word, HARMLESS_LAST);
    word.length -= ending;
    return ending && (word.length == 0 || secrecy_of_word(word, true));
}

/* As max in max_tokens and maxTokens, but not Min in MinIO. */
static bool is_amount(struct word first)
{
    return is_one_of(first, AMOUNTS) && strspn(first.text + first.length, UPPER) < 2;
}

struct cct_name_kind cct_name_kind_of(const char *name, size_t length)
{
    const char *end = name + length;
    struct word first = word_after((struct word){name, 0}, end);
    struct word last = first;
    enum cct_secrecy secrecy = CCT_NOT_SECRET;
    bool grants = false;
    unsigned count = 0;
    for (struct word word = first, next; word.length; word = next, count++) {
        next = word_after(word, end);
        bool is_last = !next.length || (is_one_of(next, "value") && next.text + next.length == end);
        enum cct_secrecy own = secrecy_of_word(word, is_last);
        secrecy = own > secrecy ? own : secrecy;
        grants |= is_one_of(word, GRANTS);
        last = word;
    }
    if (is_harmless_last(last) || (count == 2 && is_one_of(first, "no")))
        secrecy = CCT_NOT_SECRET;
    else if (is_amount(first) && secrecy != CCT_SECRET_PHRASE)
        secrecy = secrecy == CCT_SECRET_WORD ? CCT_SECRET_UNLESS_NUMBER : CCT_NOT_SECRET;
    else if (grants && secrecy == CCT_SECRET_UNLESS_NUMBER)
        secrecy = CCT_SECRET_WORD;
    return (struct cct_name_kind){secrecy, ending_length(last, PLURALS) > 0,
                                  is_one_of(first, SWITCHES), is_one_of(last, LOGINS)};
}
