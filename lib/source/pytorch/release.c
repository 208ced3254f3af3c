/* To add a release, widen a row and run `make check-pytorch` on it. */
#include "lib/source/pytorch/release.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/interpose/binding.h"

#include <stdio.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define IS_CHECKED_MACHINE true
#else
#define IS_CHECKED_MACHINE false
#endif

#define ON_EXCEPTION                                                                               \
    "_ZN5torch8autograd6Engine19thread_on_exceptionERKSt10shared_ptrINS0_9GraphTaskEE"

/*
 * A build from between two releases has the number of the later one, and may have the nodes of the
 * earlier. Their layout follows the smart pointer that holds them, which the witness's name spells.
 */
static const struct checked {
    unsigned first_minor;
    unsigned last_minor;
    const char *witness;
    struct node_layout layout;
} checked[] = {
    {7, 12, ON_EXCEPTION "RKS2_INS0_4NodeEERSt9exception", {.sequence_nr = 24, .thread_id = 48}},
    {13,
     16,
     ON_EXCEPTION "RKN3c1013intrusive_ptrINS0_4NodeENS7_6detail34intrusive_target_default_null_"
                  "typeIS9_EEEERSt9exception",
     {.sequence_nr = 16, .thread_id = 40}},
};

enum {
    CHECKED_MAJOR = 2,
    ROWS = sizeof checked / sizeof *checked,
};

/* The function is part of PyTorch's stable interface, and returns a constant. */
struct torch_release release_of(const struct dl_phdr_info *library)
{
    uintptr_t function = binding_original(library, "aoti_torch_abi_version");
    uint64_t version = function ? ((uint64_t(*)(void))function)() : 0;
    return (struct torch_release){.major = (uint8_t)(version >> 56U),
                                  .minor = (uint8_t)(version >> 48U)};
}

const struct node_layout *release_layout(const struct dl_phdr_info *library)
{
    struct torch_release release = release_of(library);
    if (!IS_CHECKED_MACHINE || release.major != CHECKED_MAJOR)
        return NULL;
    for (const struct checked *row = checked; row < checked + ROWS; row++) {
        if (row->first_minor <= release.minor && release.minor <= row->last_minor &&
            elf_export(library, row->witness))
            return &row->layout;
    }
    return NULL;
}

void release_warn_unchecked(struct torch_release release)
{
    char number[32] = "";
    if (release.major)
        snprintf(number, sizeof number, " %u.%u", release.major, release.minor);
    WARN_ONCE("backward passes are not charged to their forward lines: this build of PyTorch%s is "
              "not one that gpucct knows (releases %d.%u to %d.%u, on x86-64 and aarch64)",
              number, CHECKED_MAJOR, checked[0].first_minor, CHECKED_MAJOR,
              checked[ROWS - 1].last_minor);
}
