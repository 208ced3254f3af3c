/* Reads words that a broken stack may point anywhere with, without a fault and without a
 * descriptor. */
#ifndef CAPTURE_PROBE_H
#define CAPTURE_PROBE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PROBE_PAGE_SIZE = 4096,
    KERNEL_SIGSET_SIZE = 8,
};

/* Remembers the last page found readable, for the length of one walk. Start it zeroed. */
struct probe {
    uintptr_t readable_page;
};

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
    if (page != probe->readable_page &&
        syscall(SYS_rt_sigprocmask, -1, address, NULL, KERNEL_SIGSET_SIZE) != 0 && errno == EFAULT)
        return false;
    probe->readable_page = page;
    *word = stack_word(address);
    return true;
}

#endif
