/* A table that only grows, so that events can read it while another thread registers. */
#include "lib/source/nvtx/schemas.h"

#include "cct/base/hash.h"
#include "cct/base/keep.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/source/nvtx/readable.h"
#include "lib/source/nvtx/text.h"

#include <sys/param.h>

enum {
    MAX_SCHEMAS = 4096,
    TABLE_SIZE = 2 * MAX_SCHEMAS,
    MAX_NESTING = 8,
};

struct registered {
    uint64_t id;
    uint32_t domain;
    struct schema schema;
    /* The name follows them. */
    struct field fields[];
};

static const struct registered *_Atomic table[TABLE_SIZE];
static _Atomic uint64_t next_id = FIRST_DYNAMIC_ID;

/* Held for changes to the table, and for all of these. */
static struct cct_lock lock;
static struct cct_arena arena;
static unsigned stored;
/* Too large for a coroutine's stack. */
static struct field draft_fields[MAX_SCHEMA_FIELDS];

/* A static id is its domain's own, and a dynamic one is the process's. */
static uint32_t domain_for(const struct range_domain *domain, uint64_t id)
{
    return id < FIRST_DYNAMIC_ID ? domain->index : 0;
}

/* Also gives the place where it is or belongs. */
static const struct registered *find(uint32_t domain, uint64_t id, size_t *place)
{
    for (*place = cct_hash_word(id << 16U, domain) % TABLE_SIZE;;
         *place = (*place + 1) % TABLE_SIZE) {
        const struct registered *known = table[*place];
        if (!known || (known->id == id && known->domain == domain))
            return known;
    }
}

const struct schema *schema_find(const struct range_domain *domain, uint64_t id)
{
    const struct registered *known =
        id >= FIRST_STATIC_ID ? find(domain_for(domain, id), id, &(size_t){0}) : NULL;
    return known ? &known->schema : NULL;
}

static bool is_same(const struct schema *a, const struct schema *b)
{
    return a->size == b->size && a->alignment == b->alignment && a->has_message == b->has_message &&
           a->field_count == b->field_count && strcmp(a->name, b->name) == 0 &&
           memcmp(a->fields, b->fields, a->field_count * sizeof *a->fields) == 0;
}

/* A static id may be registered again, at every call or by a library that is loaded again. */
static bool store(const struct range_domain *domain, uint64_t id, const struct schema *draft)
{
    size_t place;
    const struct registered *known = find(domain_for(domain, id), id, &place);
    if (known && is_same(&known->schema, draft))
        return true;
    size_t fields_size = draft->field_count * sizeof *draft->fields;
    size_t name_size = strlen(draft->name) + 1;
    struct registered *added =
        stored < MAX_SCHEMAS ? cct_arena_alloc(&arena, sizeof *added + fields_size + name_size)
                             : NULL;
    if (!added)
        return false;
    *added = (struct registered){id, domain_for(domain, id), *draft};
    added->schema.fields = memcpy(added->fields, draft->fields, fields_size);
    added->schema.name = memcpy(added->fields + draft->field_count, draft->name, name_size);
    table[place] = added;
    stored++;
    return true;
}

/* Of several messages, NVTX lets the last one count. */
static void add_field(struct schema *draft, size_t index, const struct schema_entry *entry,
                      const struct field *field)
{
    const struct schema *nested = field->nested;
    draft->alignment = MAX(draft->alignment, field->alignment);
    if (nested && nested->depth >= draft->depth)
        draft->depth = nested->depth + 1;
    if (index < MAX_SCHEMA_FIELDS)
        draft_fields[index] = *field;
    if ((entry->flags & ENTRY_ROLE_MASK) == ENTRY_MESSAGE || (nested && nested->has_message)) {
        draft->has_message = true;
        draft->field_count = index < MAX_SCHEMA_FIELDS ? index + 1 : 0;
    }
}

static void lay_out(struct schema *draft, const struct range_domain *domain,
                    const struct schema_attributes *attributes)
{
    uint64_t type = attributes->mask & SCHEMA_HAS_TYPE ? attributes->type : SCHEMA_STATIC;
    size_t packing = attributes->mask & SCHEMA_HAS_PACKING ? attributes->packing : 0;
    bool is_union = type != SCHEMA_STATIC && type != SCHEMA_DYNAMIC;
    size_t end = 0;
    for (size_t i = 0; i < attributes->entry_count; i++) {
        const struct schema_entry *entry = &attributes->entries[i];
        struct field field = field_of(entry, schema_find(domain, entry->type), packing);
        add_field(draft, i, entry, &field);
        end = field_end(&field, field_start(&field, is_union ? 0 : end),
                        field.length == LENGTH_FIXED ? field.detail : NOT_KNOWN);
        draft->size = MAX(draft->size, end);
    }
    if (type != SCHEMA_DYNAMIC && (attributes->mask & SCHEMA_HAS_SIZE) && attributes->size > 0)
        draft->size = attributes->size;
    else
        draft->size = layout_align(draft->size, draft->alignment);
    /* Which member of a union is in use is not followed. */
    if (is_union || draft->depth > MAX_NESTING)
        draft->field_count = 0;
}

static uint64_t choose_id(uint64_t wanted)
{
    return wanted >= FIRST_STATIC_ID && wanted < FIRST_DYNAMIC_ID ? wanted : next_id++;
}

static bool has_entries(const struct schema_attributes *attributes)
{
    return attributes && (attributes->mask & SCHEMA_HAS_ENTRIES) &&
           (attributes->mask & SCHEMA_HAS_ENTRY_COUNT) &&
           attributes->entry_count <= SIZE_MAX / sizeof *attributes->entries &&
           is_readable(attributes->entries, attributes->entry_count * sizeof *attributes->entries);
}

uint64_t schema_register(const struct range_domain *domain,
                         const struct schema_attributes *attributes)
{
    if (!has_entries(attributes))
        return 0;
    KEEP_ERRNO;
    char name[RANGE_NAME_SIZE];
    bool has_name = (attributes->mask & SCHEMA_HAS_NAME) &&
                    text_copy_checked(name, (struct text){attributes->name, 1, SIZE_MAX});
    struct schema draft = {.alignment = 1, .fields = draft_fields, .name = has_name ? name : ""};
    uint64_t id = choose_id(attributes->mask & SCHEMA_HAS_ID ? attributes->id : 0);
    gated_lock(&lock);
    lay_out(&draft, domain, attributes);
    bool is_stored = store(domain, id, &draft);
    gated_unlock(&lock);
    if (!is_stored && (draft.has_message || draft.name[0])) {
        ranges_count_error();
        WARN_ONCE("NVTX has more than %d payload schemas; further ones give no names to ranges "
                  "and marks",
                  MAX_SCHEMAS);
    }
    return id;
}

uint64_t schema_register_enum(const struct range_domain *domain,
                              const struct enum_attributes *attributes)
{
    if (!attributes)
        return 0;
    KEEP_ERRNO;
    size_t size =
        (attributes->mask & ENUM_HAS_SIZE) && attributes->size ? attributes->size : NOT_KNOWN;
    struct schema draft = {.size = size, .alignment = size, .fields = draft_fields, .name = ""};
    uint64_t id = choose_id(attributes->mask & ENUM_HAS_ID ? attributes->id : 0);
    gated_lock(&lock);
    store(domain, id, &draft);
    gated_unlock(&lock);
    return id;
}
