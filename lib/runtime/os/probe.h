/* Reads words that a broken stack may point anywhere with, without a fault and without a
 * descriptor. */
#ifndef RUNTIME_OS_PROBE_H
#define RUNTIME_OS_PROBE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PROBE_PAGE_SIZE = 4096,
    KERNEL_SIGSET_SIZE = 8,
    /* The kernel maps nothing else this close below the first thread's stack. */
    MAIN_STACK_GAP = 128 << 20,
};

/* Remembers the last page found readable, for the length of one walk. Start it zeroed. */
struct probe {
    uintptr_t readable_page;
    /* These pages, less the last, are known to be one stack. */
    uintptr_t first_page;
    uintptr_t end_page;
};

/* `address` is on a live stack. If that is the first thread's, all of it above is readable. */
static inline struct probe probe_from(uintptr_t address)
{
    /* These bytes lie at the top of that stack. */
    uintptr_t main_top = getauxval(AT_RANDOM);
    uintptr_t page = address / PROBE_PAGE_SIZE;
    return (struct probe){page, page,
                          main_top - address < MAIN_STACK_GAP ? main_top / PROBE_PAGE_SIZE + 1 : 0};
}

/* Other frames' words are not ours to read as far as the sanitizers know. */
__attribute__((no_sanitize("address", "thread"))) static inline uintptr_t
stack_word(uintptr_t address)
{
    /* A wrong guess at a frame can be unaligned. */
    typedef uintptr_t __attribute__((aligned(1))) loose_word;
    return *(const loose_word *)address;
}

static inline bool probe_read(struct probe *probe, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = address / PROBE_PAGE_SIZE;
    if (page == 0 || address % PROBE_PAGE_SIZE > PROBE_PAGE_SIZE - sizeof *word)
        return false;
    /* The kernel copies the signal set before it rejects the action, and changes nothing. */
    if (page != probe->readable_page && (page < probe->first_page || page >= probe->end_page) &&
        syscall(SYS_rt_sigprocmask, -1, address, NULL, KERNEL_SIGSET_SIZE) != 0 && errno == EFAULT)
        return false;
    probe->readable_page = page;
    *word = stack_word(address);
    return true;
}

/* The same for bytes at any address. */
static inline bool probe_copy(struct probe *probe, uintptr_t address, uint8_t *bytes, size_t size)
{
    uintptr_t word = 0;
    for (size_t i = 0; i < size; i++) {
        size_t place = (address + i) % sizeof word;
        if ((i == 0 || place == 0) && !probe_read(probe, address + i - place, &word))
            return false;
        bytes[i] = ((const uint8_t *)&word)[place];
    }
    return true;
}

#endif
