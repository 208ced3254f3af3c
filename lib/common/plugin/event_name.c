/* Names within PAPI's alphabet and length. */
#include "lib/common/plugin/event_name.h"

#include "cct/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EVENT_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

enum {
    /* An underscore and eight hex digits. */
    SUFFIX_LENGTH = 9,
    HASH_DIGITS = 16,
};

static const char *const scope_words[EVENT_SCOPES] = {[EVENT_TOTAL] = "",
                                                      [EVENT_KERNEL] = ".kernel.",
                                                      [EVENT_FUNCTION] = ".fn.",
                                                      [EVENT_RANGE] = ".range.",
                                                      [EVENT_CONTEXT] = ".ctx."};

/* Without snprintf, because a flush names every event that is past the cap. */
void event_name_context(char name[EVENT_NAME_SIZE], const char *metric, uint64_t hash)
{
    const char *word = scope_words[EVENT_CONTEXT];
    char *end =
        mempcpy(name, metric, strnlen(metric, EVENT_NAME_SIZE - 1 - HASH_DIGITS - strlen(word)));
    end = stpcpy(end, word);
    end[HASH_DIGITS] = '\0';
    for (int i = HASH_DIGITS - 1; i >= 0; i--, hash >>= 4U)
        end[i] = "0123456789abcdef"[hash & 0xFU];
}

void event_name_scoped(char name[EVENT_NAME_SIZE], const char *metric, enum event_scope scope,
                       const char *subject)
{
    int length = snprintf(name, EVENT_NAME_SIZE, "%s%s%s", metric, scope_words[scope], subject);
    if (length < EVENT_NAME_SIZE && !name[strspn(name, EVENT_CHARACTERS)])
        return;
    for (char *at = name; *(at += strspn(at, EVENT_CHARACTERS));)
        *at = '_';
    size_t kept = strnlen(name, EVENT_NAME_SIZE - 1 - SUFFIX_LENGTH);
    snprintf(name + kept, SUFFIX_LENGTH + 1, "_%08" PRIx32, event_subject_hash(subject));
}

static enum event_scope scope_at(const char *rest)
{
    enum event_scope scope = EVENT_TOTAL + 1;
    while (scope < EVENT_SCOPES &&
           strncmp(rest, scope_words[scope], strlen(scope_words[scope])) != 0)
        scope++;
    return scope;
}

bool event_name_respell(char name[EVENT_NAME_SIZE], const char *written)
{
    size_t length = strcspn(written, ".");
    enum event_scope scope = scope_at(written + length);
    if (scope == EVENT_CONTEXT || scope == EVENT_NO_SCOPE)
        return false;
    char metric[EVENT_NAME_SIZE];
    snprintf(metric, sizeof metric, "%.*s", (int)length, written);
    event_name_scoped(name, metric, scope, event_name_subject(written));
    return true;
}

uint32_t event_subject_hash(const char *subject)
{
    return (uint32_t)cct_hash_string(0, subject);
}

uint32_t event_name_suffix(const char *name)
{
    const char *underscore = strrchr(name, '_');
    return underscore ? (uint32_t)strtoul(underscore + 1, NULL, 16) : 0;
}

const char *event_name_subject(const char *name)
{
    return strchr(strchr(name, '.') + 1, '.') + 1;
}

enum event_scope event_scope_of(const char *name)
{
    const char *rest = name + strcspn(name, ".");
    size_t length = strspn(name, EVENT_CHARACTERS);
    if (name[length] || length >= EVENT_NAME_SIZE)
        return EVENT_NO_SCOPE;
    return rest[0] ? scope_at(rest) : EVENT_TOTAL;
}
