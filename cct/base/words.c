/* Compares by hand, since the C library would follow the program's locale. */
#include "cct/base/words.h"

#include <string.h>

static bool is_blank(char character)
{
    return character && strchr(CCT_BLANKS, character);
}

/* In Turkish I is not the capital of i. */
static int lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static const char *trim(const char *text, size_t *length)
{
    for (; *length > 0 && is_blank(*text); --*length)
        text++;
    while (*length > 0 && is_blank(text[*length - 1]))
        --*length;
    return text;
}

static bool spells(const char *text, size_t length, const char *word, size_t word_length)
{
    text = trim(text, &length);
    size_t same = 0;
    while (length == word_length && same < length && lower(text[same]) == lower(word[same]))
        same++;
    return length == word_length && same == length;
}

bool cct_is_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    word = trim(word, &length);
    return spells(text, strlen(text), word, length);
}

bool cct_span_is_one_of(const char *text, size_t length, const char *words)
{
    for (;; words++) {
        size_t word_length = strcspn(words, "|");
        if (spells(text, length, words, word_length))
            return true;
        words += word_length;
        if (!*words)
            return false;
    }
}
