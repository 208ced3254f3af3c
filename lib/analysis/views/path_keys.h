/* Hashes of call paths that are equal across two builds of a program. */
#ifndef ANALYSIS_VIEWS_PATH_KEYS_H
#define ANALYSIS_VIEWS_PATH_KEYS_H

#include "lib/analysis/tree/tree.h"

enum side {
    OLD,
    NEW,
    SIDES
};

struct path_key {
    /* The names, without the numbers and places that compilers put into them. */
    uint64_t names;
    /* The same, and which of several calls it is, where both builds have equally many. */
    uint64_t calls;
    /* Without template arguments, outlined bodies and repeats, which vary with optimization. */
    uint64_t outline;
    /* A frame has no name or no line, so inlined functions may be missing too. */
    bool is_vague;
};

/* Leaves out the numbers and places that compilers put into a name, which edits change. */
uint64_t hash_lasting_name(const char *name, bool with_arguments);
uint64_t hash_kernel_name(const char *name);

/* The same for a kernel's label. Its parameters count only if either run has overloads of it. */
uint64_t hash_lasting_kernel(const struct run *run, const struct run *other, const char *label);

/* Gives a key for each node of each tree. The caller frees both, whether or not this succeeds. */
bool path_keys_build(struct path_key *keys[SIDES], const struct tree trees[SIDES]);

#endif
