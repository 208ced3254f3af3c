/*
 * Once a fill of a graph's instance has been changed, its records may name no node. They still
 * have the replay's correlation id and the fill's size, which tell the node. Safe on any thread.
 */
#ifndef SOURCE_CUPTI_CHANGED_FILLS_H
#define SOURCE_CUPTI_CHANGED_FILLS_H

#include "lib/common/cuda/cupti.h"
#include "lib/runtime/events/device_work.h"

/* `number` is the instance's, which unlike its handle is never used again. */
void changed_fill_add(CUgraphExec instance, uint32_t number, uint64_t bytes, uint64_t origin);

/* At the entry of the call that launches the instance. */
void changed_fills_note_replay(CUgraphExec instance, uint32_t replay);

/* For a fill's record without a node. Where paths share the size, it gets none of them. */
void changed_fill_explain(struct device_work *record);

#endif
