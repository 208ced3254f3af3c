/*
 * The binary interface of NVTX's payload extension, as far as we use it. Toolkits before CUDA 13
 * lack its header, while libraries such as NCCL carry their own copy and call it all the same.
 */
#ifndef SOURCE_NVTX_PAYLOAD_ABI_H
#define SOURCE_NVTX_PAYLOAD_ABI_H

#include <stddef.h>
#include <stdint.h>

/* nvtxExtModuleSegment_t. Early releases have only two slots. */
struct extension_segment {
    size_t id;
    size_t slot_count;
    intptr_t *slots;
};

/* The start of nvtxExtModuleInfo_t. */
struct extension_module {
    uint16_t nvtx_version;
    uint16_t size;
    uint16_t id;
    uint16_t compatibility;
    size_t segment_count;
    struct extension_segment *segments;
};

enum {
    PAYLOAD_MODULE = 2,
    /* The upper byte of `compatibility`. Releases 0x0103 and 0x0104 agree on all that is here. */
    PAYLOAD_MAJOR_VERSION = 1,
};

enum payload_slot {
    SLOT_SCHEMA_REGISTER = 0,
    SLOT_ENUM_REGISTER = 1,
    SLOT_MARK = 2,
    SLOT_PUSH = 3,
    SLOT_POP = 4,
    SLOT_START = 5,
    SLOT_END = 6,
    SLOT_DOMAIN_IS_ENABLED = 7,
    SLOT_EVENT_SUBMIT = 16,
    SLOT_EVENT_BATCH_SUBMIT = 17,
};

/* The `payloadType` of a core call's attributes that point to `reserved0` payloads. */
#define EXTENDED_PAYLOAD ((int32_t)0xDFBD0009)

/* Ids below the first are entry types, and those from the second on are the tool's to give. */
#define FIRST_STATIC_ID (UINT64_C(1) << 24U)
#define FIRST_DYNAMIC_ID (UINT64_C(1) << 32U)

/* nvtxPayloadData_t. A size of SIZE_MAX is for the tool to work out. */
struct payload {
    uint64_t schema_id;
    size_t size;
    const void *bytes;
};

enum entry_type {
    TYPE_CHAR = 1,
    TYPE_UINT64 = 18,
    TYPE_SIZE = 22,
    TYPE_STRING = 75,
    TYPE_STRING_UTF8 = 76,
    TYPE_STRING_UTF16 = 77,
    TYPE_STRING_UTF32 = 78,
    TYPE_REGISTERED_STRING = 80,
};

enum entry_flag {
    ENTRY_POINTER = 1 << 1,
    ENTRY_OFFSET_FROM_BASE = 1 << 2,
    ENTRY_OFFSET_FROM_HERE = 1 << 3,
    ENTRY_ARRAY_MASK = 7 << 4,
    ENTRY_ARRAY_FIXED = 1 << 4,
    ENTRY_ARRAY_TERMINATED = 2 << 4,
    ENTRY_ARRAY_LENGTH_IN_ENTRY = 3 << 4,
    ENTRY_ARRAY_LENGTH_IN_PAYLOAD = 4 << 4,
    ENTRY_DEEP_COPY = 1 << 8,
    /* Two bits hold an entry's role. */
    ENTRY_ROLE_MASK = 3 << 10,
    ENTRY_MESSAGE = 1 << 10,
};

/* nvtxPayloadSchemaEntry_t. After the first entry, an offset of 0 is for the tool to work out. */
struct schema_entry {
    uint64_t flags;
    uint64_t type;
    const char *name;
    const char *description;
    /* A length, or the index of the entry or payload that holds it. */
    uint64_t detail;
    uint64_t offset;
    const void *semantics;
    const void *reserved;
};

enum schema_type {
    SCHEMA_STATIC = 1,
    SCHEMA_DYNAMIC = 2,
};

enum schema_mask {
    SCHEMA_HAS_NAME = 1 << 1,
    SCHEMA_HAS_TYPE = 1 << 2,
    SCHEMA_HAS_ENTRIES = 1 << 4,
    SCHEMA_HAS_ENTRY_COUNT = 1 << 5,
    SCHEMA_HAS_SIZE = 1 << 6,
    SCHEMA_HAS_PACKING = 1 << 7,
    SCHEMA_HAS_ID = 1 << 8,
};

/* The start of nvtxPayloadSchemaAttr_t. A member that is not in `mask` may hold anything. */
struct schema_attributes {
    uint64_t mask;
    const char *name;
    uint64_t type;
    uint64_t flags;
    const struct schema_entry *entries;
    size_t entry_count;
    size_t size;
    size_t packing;
    uint64_t id;
};

enum enum_mask {
    ENUM_HAS_SIZE = 1 << 4,
    ENUM_HAS_ID = 1 << 5,
};

/* The start of nvtxPayloadEnumAttr_t. */
struct enum_attributes {
    uint64_t mask;
    const char *name;
    const void *entries;
    size_t entry_count;
    size_t size;
    uint64_t id;
};

#endif
