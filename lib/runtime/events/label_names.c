/* Remembers each thread's labels, and tells those that people wrote from the names of C++ types. */
#include "lib/runtime/events/label_names.h"

#include "cct/base/hash.h"
#include "cct/base/words.h"
#include "lib/common/text/utf8.h"
#include "lib/common/text/warn.h"

#include <ctype.h>
#include <stdlib.h>

#define MANGLED_CHARACTERS ASCII_LETTERS CCT_DIGITS "_$./*"

SLOT_LOCAL(struct cct_map, known_of)

void label_join(char joined[RANGE_NAME_SIZE], const char *const *parts)
{
    size_t used = 0;
    for (; *parts; parts++) {
        size_t length = whole_characters(*parts, strnlen(*parts, RANGE_NAME_SIZE - 1 - used));
        memcpy(joined + used, *parts, length);
        used += length;
    }
    joined[used] = '\0';
}

/*
 * For a kernel without a label, a model may give what typeid calls its functor. That has words
 * which follow their lengths, and the first is also in the kernel's symbol. So "2dx" is a label.
 */
static bool is_mangled_type(const char *label, const char *symbol)
{
    if (!symbol || !(isdigit((unsigned char)label[0]) || strchr("NSZ", label[0])) ||
        label[strspn(label, MANGLED_CHARACTERS)])
        return false;
    const char *word = label + strcspn(label, CCT_DIGITS);
    char *letters;
    size_t length = strtoul(word, &letters, 10);
    if (length == 0 || length > strlen(letters))
        return false;
    /* Outside any scope, the word is all of the name but for its arguments or its tag. */
    if (word == label && !strchr("IB/", letters[length]))
        return false;
    return memmem(symbol, strlen(symbol), word, (size_t)(letters - word) + length) != NULL;
}

bool label_may_be_type(const char *label)
{
    return is_mangled_type(label, label);
}

/* Its numbers are no counters. One that was cut could not be demangled, unlike the symbol. */
static const char *name_of_type(char room[RANGE_NAME_SIZE], const char *type, const char *symbol)
{
    if (strlen(type) + strlen(CCT_TYPE_PREFIX) >= RANGE_NAME_SIZE)
        return symbol;
    label_join(room, (const char *[]){CCT_TYPE_PREFIX, type, NULL});
    return room;
}

__attribute__((noinline)) static const char *admit(struct thread *thread, const char *label,
                                                   const char *symbol, uint64_t hash)
{
    char room[RANGE_NAME_SIZE];
    struct admitted_name name =
        is_mangled_type(label, symbol)
            ? (struct admitted_name){name_of_type(room, label, symbol), .is_kept = true}
            : range_name_admit(NAME_OF_LABEL, 0, label, room);
    if (name.is_loss) {
        process_lose(CCT_LOSS_RANGE_ERRORS, 1);
        WARN_ONCE("the program has too many different labels; further ones become " OTHER_NAME);
    }
    struct cct_text stored = cct_writer_string(thread_writer(thread), name.text);
    if (!stored.id)
        process_lose_detail();
    else if (name.is_kept && name.text != symbol)
        cct_map_put(known_of(thread), hash, symbol != NULL,
                    (struct cct_map_value){.id = stored.id, .pointer = (void *)stored.text});
    return stored.id ? stored.text : NULL;
}

const char *label_stored(struct thread *thread, const char *label, const char *symbol)
{
    if (!label[0])
        return NULL;
    uint64_t hash = cct_hash_string(0, label);
    const struct cct_map_value *known = cct_map_find(known_of(thread), hash, symbol != NULL);
    return known ? known->pointer : admit(thread, label, symbol, hash);
}
