/* Which releases of PyTorch have been checked, and where each keeps a node's identity. */
#ifndef SOURCE_PYTORCH_RELEASE_H
#define SOURCE_PYTORCH_RELEASE_H

#include "lib/common/elf/elf_module.h"

struct torch_release {
    unsigned major;
    unsigned minor;
};

/* Offsets in torch::autograd::Node. */
struct node_layout {
    size_t sequence_nr;
    size_t thread_id;
};

/* Of libtorch_cpu, even before its constructors. Zeros if it is older than 2.7, and cannot say. */
struct torch_release release_of(const struct dl_phdr_info *library);

/* NULL unless a build like this one has been checked. */
const struct node_layout *release_layout(const struct dl_phdr_info *library);

void release_warn_unchecked(struct torch_release release);

#endif
