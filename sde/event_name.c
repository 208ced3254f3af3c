/* Context hashes, and names within PAPI's alphabet and length. */
#include "sde/event_name.h"

#include "cct/hash.h"

#include <inttypes.h>
#include <stdio.h>

#define EVENT_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

enum {
    /* An underscore and eight hex digits. */
    SUFFIX_LENGTH = 9
};

uint64_t event_hash_frame(uint64_t parent, const char *module_identity, uint64_t offset)
{
    return cct_hash_word(cct_hash_string(parent, module_identity), offset);
}

uint64_t event_hash_operation(uint64_t context, const char *placeholder, const char *api,
                              const char *kernel)
{
    return cct_hash_string(cct_hash_string(cct_hash_string(context, placeholder), api), kernel);
}

void event_name_context(char name[EVENT_NAME_SIZE], const char *metric, uint64_t hash)
{
    snprintf(name, EVENT_NAME_SIZE, "%s.ctx.%016" PRIx64, metric, hash);
}

void event_name_scoped(char name[EVENT_NAME_SIZE], const char *metric, const char *scope,
                       const char *subject)
{
    int length = snprintf(name, EVENT_NAME_SIZE, "%s.%s.%s", metric, scope, subject);
    if (length < EVENT_NAME_SIZE && !name[strspn(name, EVENT_CHARACTERS)])
        return;
    for (char *at = name; *(at += strspn(at, EVENT_CHARACTERS));)
        *at = '_';
    size_t kept = strnlen(name, EVENT_NAME_SIZE - 1 - SUFFIX_LENGTH);
    snprintf(name + kept, SUFFIX_LENGTH + 1, "_%08" PRIx32, (uint32_t)cct_hash_string(0, subject));
}
