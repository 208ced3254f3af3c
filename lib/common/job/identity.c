/* The properties `launch`, `step`, `ranks` and `run`. Nothing here trusts the file. */
#include "lib/common/job/identity.h"

#include "cct/base/hash.h"
#include "cct/write/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    TEXT_SIZE = HOST_NAME_MAX + 1
};

/* The run comes last. */
void identity_write(struct cct_writer *writer, const struct run_id *run, uint32_t job_size)
{
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%08x %08x %d", run->key, run->starter, run->starter_rank);
    if (run->key)
        cct_writer_property(writer, "launch", text);
    snprintf(text, sizeof text, "%08x", run->step);
    if (run->step)
        cct_writer_property(writer, "step", text);
    snprintf(text, sizeof text, "%u", job_size);
    if (job_size)
        cct_writer_property(writer, "ranks", text);
    cct_writer_property(writer, "run", run->name);
}

uint64_t launch_of(const char *run, uint32_t key)
{
    return cct_hash_string(key, run);
}

struct texts {
    const struct cct_mapping *mapping;
    uint64_t properties;
    uint64_t strings;
};

static const char *copy_text(const struct texts *texts, uint64_t at, char *text, size_t size)
{
    size_t length = 0;
    for (; length < size - 1 && at + length < texts->strings; length++) {
        text[length] =
            *(const char *)cct_mapping_record(texts->mapping, CCT_STRINGS, (uint32_t)(at + length));
        if (!text[length])
            break;
    }
    text[length] = '\0';
    return text;
}

static char *find(const struct texts *texts, const char *key, char *value, size_t size)
{
    value[0] = '\0';
    for (uint32_t i = 1; i < texts->properties && !value[0]; i++) {
        const struct cct_property *property = cct_mapping_record(texts->mapping, CCT_PROPERTIES, i);
        char found[sizeof "launch" + 1];
        if (strcmp(copy_text(texts, property->key, found, sizeof found), key) == 0)
            copy_text(texts, property->value, value, size);
    }
    return value;
}

static void read_properties(struct identity *identity, const struct texts *texts)
{
    char text[TEXT_SIZE] = "";
    find(texts, "run", identity->run, sizeof identity->run);
    identity->job_size = (uint32_t)strtoul(find(texts, "ranks", text, sizeof text), NULL, 10);
    identity->step = (uint32_t)strtoul(find(texts, "step", text, sizeof text), NULL, 16);
    char *rest = find(texts, "launch", text, sizeof text);
    uint32_t key = (uint32_t)strtoul(rest, &rest, 16);
    identity->starter = strtoul(rest, &rest, 16);
    identity->starter_rank = key ? (int32_t)strtol(rest, NULL, 10) : CCT_NO_RANK;
    identity->launch = launch_of(identity->run, key);
    identity->host = cct_hash_string(0, find(texts, "host", text, sizeof text));
}

/* In the order that a live file asks for. */
static struct texts map_texts(struct cct_mapping *mapping)
{
    struct cct_error ignored;
    uint64_t properties = mapping->header->counts[CCT_PROPERTIES];
    uint64_t strings = mapping->header->counts[CCT_STRINGS];
    cct_mapping_extend(mapping, mapping->header->size, &ignored);
    return (struct texts){mapping,
                          MIN(MIN(properties, UINT32_MAX), mapping->tables[CCT_PROPERTIES].records),
                          MIN(MIN(strings, UINT32_MAX), mapping->tables[CCT_STRINGS].records)};
}

bool identity_read(struct identity *identity, struct cct_place place)
{
    struct cct_mapping mapping;
    struct cct_error ignored;
    *identity = (struct identity){.rank = CCT_NO_RANK};
    bool opened = cct_mapping_open(&mapping, place, &ignored);
    if (opened) {
        const struct cct_header *header = mapping.header;
        struct texts texts = map_texts(&mapping);
        read_properties(identity, &texts);
        identity->rank = header->rank;
        identity->start_unix_ns = header->start_unix_ns;
        uint64_t hash = cct_hash_word(cct_hash_word(0, header->pid), (uint64_t)header->rank);
        hash = cct_hash_word(hash, header->start_unix_ns);
        identity->process = cct_hash_word(hash, header->start_monotonic_ns);
    }
    cct_mapping_close(&mapping);
    return opened;
}

bool identities_are_equal(const struct identity *a, const struct identity *b)
{
    return a->process == b->process &&
           (!a->run[0] || !b->run[0] ||
            (a->launch == b->launch && a->starter == b->starter && a->host == b->host));
}

bool identities_are_apart(const struct identity *a, const struct identity *b)
{
    return a->run[0] && b->run[0] &&
           (a->launch != b->launch ||
            (a->starter_rank == b->starter_rank && a->starter != b->starter));
}
