/*
 * The replays of instances whose copies or fills were changed. A changed fill's records may name no
 * node, but still have the replay's correlation id and the fill's size. Safe on any thread.
 */
#ifndef SOURCE_CUPTI_CHANGED_INSTANCES_H
#define SOURCE_CUPTI_CHANGED_INSTANCES_H

#include "lib/common/cuda/cupti.h"
#include "lib/runtime/events/device_work.h"
#include "lib/source/cupti/node_work.h"

/* `number` is the instance's, which unlike its handle is never used again. */
void changed_instance_add(CUgraphExec instance, uint32_t number, const struct node_work *work,
                          uint64_t origin);

/* At the entry of the call that launches the instance. */
void changed_instance_replayed(CUgraphExec instance, uint32_t replay);

bool changed_instance_has_replay(uint32_t replay);

/* For a fill's record without a node. Where paths share the size, it gets none of them. */
void changed_instance_explain_fill(struct device_work *record);

#endif
