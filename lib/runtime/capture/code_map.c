/* The kernel lists mappings by rising address, so they need no sorting. */
#include "lib/runtime/capture/code_map.h"

#include "cct/base/keep.h"
#include "cct/base/pages.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/mapped_file.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 256
};

struct code_range {
    uintptr_t start;
    uintptr_t end;
    /* Of its start in a file, which the other two tell from the rest. Without one, `inode` is 0. */
    uint64_t offset;
    uint64_t device;
    uint64_t inode;
};

static bool make_room(struct code_map *map)
{
    if (map->count < map->capacity)
        return true;
    size_t capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    struct code_range *grown =
        cct_pages_resize(map->ranges, map->capacity * sizeof *grown, capacity * sizeof *grown);
    if (grown)
        *map = (struct code_map){grown, map->count, capacity};
    return grown != NULL;
}

/* A line starts as "7f00-7f80 r-xp 0a00 fe:01 2478". True, which ends the reading, when memory is
 * short. */
static bool add_line(char *line, void *data)
{
    struct code_map *map = data;
    struct code_range range = {.start = strtoul(line, &line, 16)};
    range.end = strtoul(line + 1, &line, 16);
    if (!memchr(line, 'x', strnlen(line, strlen(" rwx"))))
        return false;
    range.offset = strtoull(strchrnul(line + 1, ' '), &line, 16);
    range.device = strtoull(line, &line, 16) << 32U;
    range.device |= strtoull(line + (*line == ':'), &line, 16);
    range.inode = strtoull(line, &line, 10);
    if (!make_room(map))
        return true;
    map->ranges[map->count++] = range;
    return false;
}

bool code_map_read(struct code_map *map)
{
    char *buffer = cct_pages_alloc(MAPPINGS_BUFFER_SIZE);
    if (!buffer)
        return false;
    DEFER_CANCELLATION;
    map->count = 0;
    /* A child that was forked meanwhile would keep the descriptor. */
    fork_gate_enter();
    bool is_cut_short = mappings_visit(buffer, add_line, map);
    fork_gate_leave();
    cct_pages_free(buffer, MAPPINGS_BUFFER_SIZE);
    return !is_cut_short && map->count > 0;
}

static const struct code_range *range_at(const struct code_map *map, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (map->ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < map->count && map->ranges[low].start <= address ? &map->ranges[low] : NULL;
}

bool code_map_has(const struct code_map *map, uintptr_t address)
{
    return range_at(map, address) != NULL;
}

uintptr_t code_map_twin(const struct code_map *map, uintptr_t address)
{
    const struct code_range *own = range_at(map, address);
    for (size_t i = 0; own && own->inode && i < map->count; i++) {
        const struct code_range *other = &map->ranges[i];
        uint64_t place = own->offset + (address - own->start) - other->offset;
        if (other != own && other->inode == own->inode && other->device == own->device &&
            place < other->end - other->start)
            return other->start + place;
    }
    return 0;
}

void code_map_free(struct code_map *map)
{
    cct_pages_free(map->ranges, map->capacity * sizeof *map->ranges);
    *map = (struct code_map){0};
}
