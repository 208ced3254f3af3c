/* 64-bit hashing. Event names are made from these values, so they must never change. */
#ifndef CCT_BASE_HASH_H
#define CCT_BASE_HASH_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t cct_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash + word + 1) * UINT64_C(0x9E3779B97F4A7C15);
    hash ^= hash >> 32U;
    hash *= UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 29U;
}

static inline uint64_t cct_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    hash = cct_hash_word(hash, size);
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), bytes += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        hash = cct_hash_word(hash, le64toh(word));
    }
    uint64_t tail = 0;
    for (size_t i = 0; i < size; i++)
        tail = tail << 8U | bytes[i];
    return cct_hash_word(hash, tail);
}

static inline uint64_t cct_hash_string(uint64_t hash, const char *text)
{
    return cct_hash_bytes(hash, text, strlen(text));
}

#endif
