/* An allocation's first row has its level and peak; a second has what does not fit there. */
#include "lib/runtime/memory/account.h"

#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/rows/rows.h"

enum {
    /* Some microseconds, which is many times what a holder needs unless it has been stopped. */
    SPINS = 20000
};

struct device_gauges {
    /* Only for a row's first allocation. */
    struct cct_lock lock;
    struct device_gauge {
        struct cct_live_gauge live;
        uint32_t index;
    } of[CCT_OPENCL + 1][CCT_MAX_DEVICES];
};

PROCESS_LOCAL(struct device_gauges, device_gauges)

struct account *account_of(struct row_ref *row, struct cct_arena *arena)
{
    struct account *known = row->account;
    struct account *made = known ? NULL : cct_arena_alloc(arena, sizeof *made);
    if (!made)
        return known;
    made->row = row;
    return atomic_compare_exchange_strong(&row->account, &known, made) ? made : known;
}

void account_lock(struct account *account)
{
    while (atomic_exchange_explicit(&account->is_locked, true, memory_order_acquire)) {
        for (int spins = 0; atomic_load_explicit(&account->is_locked, memory_order_relaxed);) {
            if (spins < SPINS)
                spins++;
            else
                nap_before(UINT64_MAX);
        }
    }
}

void account_unlock(struct account *account)
{
    bool has_news = account->has_news;
    account->has_news = false;
    atomic_store_explicit(&account->is_locked, false, memory_order_release);
    if (has_news)
        row_was_added(0);
}

/* A device runs out of memory at its own peak, which need not be the process's. */
static bool has_device_gauge(const struct row_ref *owner)
{
    return owner->kind == CCT_ALLOC && owner->attributes.device - 1 < CCT_MAX_DEVICES;
}

/* NULL if the file has no room for it. */
static struct device_gauge *find_device_gauge(struct cct_writer *writer,
                                              const struct row_ref *owner)
{
    uint32_t device = owner->attributes.device - 1;
    struct device_gauge *known = &device_gauges()->of[owner->device_api][device];
    cct_lock(&device_gauges()->lock);
    if (!known->index) {
        struct cct_gauge gauge = {.name = writer->gauges[CCT_DEVICE_MEMORY].stored->name,
                                  .attributes = cct_writer_attribute(
                                      writer, 0, cct_device_attribute(owner->device_api), device)};
        struct cct_span added =
            gauge.attributes ? cct_writer_append(writer, CCT_GAUGES, &gauge) : (struct cct_span){0};
        known->live.stored = added.records;
        known->index = added.first;
    }
    bool is_there = known->index != 0;
    cct_unlock(&device_gauges()->lock);
    return is_there ? known : NULL;
}

static struct cct_row *add_second_row(struct cct_writer *writer, const struct cct_row *first,
                                      uint32_t gauge)
{
    struct cct_layout layout = {
        .metrics = {[CCT_SLOT_COUNT] = CCT_M_REALLOCS,
                    [CCT_SLOT_PEAK_SHARE] = gauge ? CCT_M_DEVICE_PEAK_BYTES : 0},
        .gauge = gauge};
    struct cct_row row = {first->context, first->operation, first->attributes,
                          cct_writer_intern(writer, CCT_LAYOUTS, &layout), .slots = {0}};
    return row.layout ? cct_writer_append(writer, CCT_ROWS, &row).records : NULL;
}

static void pass_on_change(const struct cct_row *row)
{
    row_changed(row, CCT_BY_MEMORY);
}

/* It completes a row that is there already, so it may come from the reserve. */
__attribute__((cold)) static void give_second_row(struct account *account)
{
    struct cct_writer *writer = process_writer();
    const struct cct_row *first = account->row->stored;
    bool has_device = has_device_gauge(account->row);
    cct_store_use_reserve(true);
    struct device_gauge *gauge = has_device ? find_device_gauge(writer, account->row) : NULL;
    if (gauge || !has_device)
        account->second_row = add_second_row(writer, first, gauge ? gauge->index : 0);
    cct_store_use_reserve(false);
    if (!account->second_row) {
        process_lose_detail();
        return;
    }
    account->has_news = true;
    account->device_gauge = gauge ? &gauge->live : NULL;
    /* Earlier attempts may have failed. */
    if (gauge && first->slots[CCT_SLOT_LEVEL])
        cct_row_hold(account->second_row, &gauge->live, first->slots[CCT_SLOT_LEVEL],
                     pass_on_change);
}

static void prepare_to_gain(struct account *account, bool replaces)
{
    if (!account->second_row && account->row->kind != CCT_SUBALLOC &&
        (replaces || has_device_gauge(account->row)))
        give_second_row(account);
}

static struct cct_live_gauge *gauge_of(const struct account *account)
{
    return &process_writer()->gauges[cct_kinds[account->row->kind].layout.gauge];
}

static void hold_on_device(struct account *account, int64_t change)
{
    if (account->device_gauge)
        cct_row_hold(account->second_row, account->device_gauge, change, pass_on_change);
}

static void hold(struct account *account, int64_t change)
{
    cct_row_hold(account->row->stored, gauge_of(account), change, pass_on_change);
    hold_on_device(account, change);
}

/* Call it for each allocation, before its bytes are held. */
static void count_replacement(struct account *account)
{
    bool replaces = account->released > 0;
    prepare_to_gain(account, replaces);
    account->released -= replaces;
    if (account->second_row && replaces) {
        cct_add_unshared(&account->second_row->slots[CCT_SLOT_COUNT], 1);
        pass_on_change(account->second_row);
    }
}

void account_change(struct account *account, int64_t change)
{
    if (change == 0)
        return;
    if (change > 0)
        count_replacement(account);
    else
        account->released++;
    hold(account, change);
}

/* So that the end of the pause, which may come in a signal handler, has no row to announce. */
void account_expect(struct account *account)
{
    prepare_to_gain(account, false);
}

void account_adopt(struct account *account, int64_t bytes)
{
    if (bytes != 0)
        hold(account, bytes);
}

void account_move(struct account *from, struct account *to, int64_t bytes)
{
    if (bytes == 0)
        return;
    count_replacement(to);
    cct_row_move(from->row->stored, to->row->stored, gauge_of(to), bytes, pass_on_change);
    if (from->device_gauge && to->device_gauge) {
        cct_row_move(from->second_row, to->second_row, to->device_gauge, bytes, pass_on_change);
    } else {
        hold_on_device(from, -bytes);
        hold_on_device(to, bytes);
    }
}
