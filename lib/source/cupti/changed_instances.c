/* Leads from a replay to its instance, and from there by the size to a node's origin. */
#include "lib/source/cupti/changed_instances.h"

#include "lib/runtime/os/fork_gate.h"
#include "lib/source/cupti/recent.h"

static struct cct_lock lock;
/* These two give an instance's number. */
static struct recent instances = {.least_entries = 1 << 16, .value_size = sizeof(uint32_t)};
static struct recent replays = {.least_entries = 1 << 16, .value_size = sizeof(uint32_t)};
/* By number and size; 0 if there are several. */
static struct recent origins = {.least_entries = 1 << 17, .value_size = sizeof(uint64_t)};
/* Spares every other program the lock. */
static _Atomic bool has_any;

void changed_instance_add(CUgraphExec instance, uint32_t number, const struct node_work *work,
                          uint64_t origin)
{
    uint64_t known = origin;
    gated_lock(&lock);
    recent_put(&instances, (uintptr_t)instance, 0, &number);
    if (work->kind == CCT_MEMSET) {
        recent_get(&origins, number, work->bytes, &known);
        recent_put(&origins, number, work->bytes, &(uint64_t){known == origin ? origin : 0});
    }
    has_any = true;
    gated_unlock(&lock);
}

void changed_instance_replayed(CUgraphExec instance, uint32_t replay)
{
    uint32_t number;
    if (!has_any)
        return;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &number))
        recent_put(&replays, replay, 0, &number);
    gated_unlock(&lock);
}

bool changed_instance_has_replay(uint32_t replay)
{
    if (!has_any)
        return false;
    gated_lock(&lock);
    bool has = recent_get(&replays, replay, 0, &(uint32_t){0});
    gated_unlock(&lock);
    return has;
}

void changed_instance_explain_fill(struct device_work *record)
{
    uint32_t number;
    if (!has_any)
        return;
    gated_lock(&lock);
    record->from_graph =
        recent_get(&replays, record->id, 0, &number) &&
        recent_get(&origins, number, record->bytes, &record->attributes.graph_node);
    gated_unlock(&lock);
}
