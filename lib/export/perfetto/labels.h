/* What events say of their paths. Every event repeats it, so it is short, and encoded only once. */
#ifndef EXPORT_PERFETTO_LABELS_H
#define EXPORT_PERFETTO_LABELS_H

#include "lib/analysis/tree/tree.h"

/* Each is a JSON string, with its quotes. */
struct label {
    const char *call;
    const char *work;
    const char *path;
    uint32_t node;
};

struct labels {
    const struct tree *tree;
    /* One for each node. */
    struct label *at;
    /* Its `failed` says if memory was ever short. */
    struct string_pool pool;
};

/* Free them whether or not this succeeds. */
bool labels_init(struct labels *labels, const struct tree *tree);
void labels_free(struct labels *labels);

const struct label *label_of(struct labels *labels, uint32_t leaf);

/* [name] or [domain:name], as a JSON string. */
const char *label_of_range(struct labels *labels, const char *domain, const char *name);

/* Writes UTF-8 as a JSON string. */
void labels_write_text(struct labels *labels, FILE *out, const char *text);

/* Writes the object that has every frame once and in full. Events refer to it by their node. */
void labels_write_frames(struct labels *labels, FILE *out);

#endif
