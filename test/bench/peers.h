/* libunwind's ways to name a stack. They are inlined, so they see the frames that gpucct does. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <stdint.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum {
    MAX_PEER_FRAMES = 512
};

__attribute__((always_inline)) static inline uint64_t hash_by_backtrace(void)
{
    void *addresses[MAX_PEER_FRAMES];
    uint64_t hash = 0;
    for (int i = unw_backtrace(addresses, MAX_PEER_FRAMES); i-- > 0;)
        hash = hash * 31 + (uintptr_t)addresses[i];
    return hash;
}

__attribute__((always_inline)) static inline int depth_by_backtrace(void)
{
    void *addresses[MAX_PEER_FRAMES];
    return unw_backtrace(addresses, MAX_PEER_FRAMES);
}

static inline uint64_t hash_by_steps(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    uint64_t hash = 0;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    for (unw_word_t pc; unw_step(&cursor) > 0 && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0;)
        hash = hash * 31 + pc;
    return hash;
}

#endif
