/* Keeps one grid of buckets for each device and run, however many processes add to it. */
#include "lib/analysis/run/utilisation.h"

#include "lib/analysis/run/wall_time.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Buckets of equal width, the first of which begins at 0. */
struct buckets {
    double *at;
    uint32_t count;
    double width;
};

/* Adds `amount` evenly over that time. */
static void spread(struct buckets buckets, double from, double to, double amount)
{
    double first = MIN(MAX(from / buckets.width, 0), buckets.count - 1);
    double last = MIN(to / buckets.width, buckets.count);
    if (last <= first) {
        buckets.at[(uint32_t)first] += amount;
        return;
    }
    for (uint32_t i = (uint32_t)first; i < last; i++)
        buckets.at[i] += amount * (MIN(last, i + 1) - MAX(first, i)) / (last - first);
}

/* Buckets begin at multiples of their width, a power of two, so widening blurs nothing. */
static void cover(struct busy_grid *grid, int64_t first_ns, int64_t last_ns)
{
    const struct busy_grid old = *grid;
    grid->first_ns = old.bucket_ns ? MIN(old.first_ns, first_ns) : first_ns;
    grid->last_ns = MAX(old.last_ns, last_ns);
    int64_t width = MAX(old.bucket_ns, 1);
    while (grid->last_ns / width - grid->first_ns / width >= GRID_BUCKETS)
        width *= 2;
    grid->bucket_ns = width;
    memset(grid->busy_ns, 0, sizeof grid->busy_ns);
    for (int64_t i = 0; old.bucket_ns && i < GRID_BUCKETS; i++) {
        if (old.busy_ns[i] <= 0)
            continue;
        int64_t start_ns = (old.first_ns / old.bucket_ns + i) * old.bucket_ns;
        grid->busy_ns[MIN(start_ns / width - grid->first_ns / width, GRID_BUCKETS - 1)] +=
            old.busy_ns[i];
    }
}

static int64_t origin_of(const struct busy_grid *grid)
{
    return grid->first_ns - grid->first_ns % grid->bucket_ns;
}

int64_t utilisation_add(struct run *run, uint32_t device, const struct cct_profile *profile,
                        const struct cct_utilisation *record)
{
    struct device_use use = {device, unix_time_of(profile, record->first_ns),
                             unix_time_of(profile, (uint64_t)record->last_ns), 0};
    struct busy_grid key = {pool_text(&run->strings, cct_profile_property(profile, "run")),
                            .device = device};
    uint32_t index = use.last_ns > use.first_ns ? table_add(&run->busy_grids.table, &key) : 0;
    if (!index)
        return 0;
    struct busy_grid *grid = &run->busy_grids.at[index];
    cover(grid, use.first_ns, use.last_ns);
    struct buckets buckets = {grid->busy_ns, GRID_BUCKETS, (double)grid->bucket_ns};
    int64_t width = (int64_t)record->bucket_ns;
    int64_t from_ns = use.first_ns;
    for (int i = 0; i < CCT_BUCKETS && from_ns < use.last_ns; i++, from_ns += width) {
        int64_t to_ns = MIN(from_ns + width, use.last_ns);
        int64_t busy_ns = MIN(bounded_ns(record->busy_ns[i]), to_ns - from_ns);
        use.busy_ns += busy_ns;
        spread(buckets, (double)(from_ns - origin_of(grid)), (double)(to_ns - origin_of(grid)),
               (double)busy_ns);
    }
    table_add(&run->device_uses.table, &use);
    return use.busy_ns;
}

static int compare_uses(const void *left, const void *right)
{
    const struct device_use *a = left;
    const struct device_use *b = right;
    return a->device != b->device ? COMPARE(a->device, b->device)
                                  : COMPARE(a->first_ns, b->first_ns);
}

/* Only processes whose use overlaps share a device. Those that take turns add up exactly. */
void utilisation_settle(struct run *run)
{
    struct device_use *uses = run->device_uses.at;
    qsort(uses + 1, run->device_uses.count - 1, sizeof *uses, compare_uses);
    for (uint32_t first = 1, end = 1; first < run->device_uses.count; first = end) {
        struct device_use all = {uses[first].device, uses[first].first_ns, uses[first].last_ns, 0};
        int64_t largest_ns = 0;
        for (; end < run->device_uses.count && uses[end].device == all.device &&
               uses[end].first_ns < all.last_ns;
             end++) {
            all.last_ns = MAX(all.last_ns, uses[end].last_ns);
            largest_ns = MAX(largest_ns, uses[end].busy_ns);
            add_ns(&all.busy_ns, uses[end].busy_ns);
        }
        struct device_busy *busy = &run->devices.at[all.device].busy;
        busy->least_ns += largest_ns;
        busy->most_ns += MIN(all.busy_ns, all.last_ns - all.first_ns);
        busy->sharers = MAX(busy->sharers, end - first);
    }
}

static void project(const struct run *run, const struct busy_grid *grid, struct buckets buckets,
                    double weight)
{
    for (int64_t i = 0; i < GRID_BUCKETS; i++) {
        int64_t from_ns = origin_of(grid) + i * grid->bucket_ns;
        if (from_ns > grid->last_ns)
            break;
        spread(buckets, (double)wall_time_elapsed(run, MAX(from_ns, grid->first_ns)),
               (double)wall_time_elapsed(run, MIN(from_ns + grid->bucket_ns, grid->last_ns)),
               grid->busy_ns[i] * weight);
    }
}

void utilisation_shares(const struct run *run, uint32_t device, double *shares, uint32_t count)
{
    struct buckets buckets = {shares, count, (double)MAX(run->wall.elapsed_ns, 1) / count};
    uint32_t devices = device != 0;
    for (uint32_t i = 1; !device && i < run->devices.count; i++)
        devices += run->devices.at[i].busy.sharers > 0;
    memset(shares, 0, count * sizeof *shares);
    for (uint32_t i = 1; devices && i < run->busy_grids.count; i++) {
        if (!device || run->busy_grids.at[i].device == device)
            project(run, &run->busy_grids.at[i], buckets, 1 / (buckets.width * devices));
    }
    for (uint32_t i = 0; i < count; i++)
        shares[i] = MIN(shares[i], 1);
}

const char *idle_overstated_because(const struct run *run)
{
    if (run->losses[CCT_LOSS_LATE_RECORDS])
        return "records came too late";
    if (run->losses[CCT_LOSS_DROPPED_RECORDS] || run->losses[CCT_LOSS_DROPPED])
        return "records were dropped";
    if (run->untimed > run->untimed_fills)
        return "some operations have no device time";
    if (run->unfinished)
        return "the latest work may still be missing";
    if (run->gaps.count > 1)
        return "not all was recorded";
    for (uint32_t i = 1; i < run->devices.count; i++) {
        if (run->devices.at[i].busy.sharers > 1)
            return "it includes the work of other processes";
    }
    return NULL;
}
