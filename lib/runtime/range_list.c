/* Opening and closing only copy bytes, so a range around no GPU work costs the profile nothing. */
#include "lib/runtime/range_list.h"

#include "lib/runtime/range_sets.h"

#include <string.h>

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

size_t range_name_copy(char copy[RANGE_NAME_SIZE], const char *name)
{
    size_t length = strnlen(name, RANGE_NAME_SIZE - 1);
    while (length > 0 && continues_character(name[length]))
        length--;
    memcpy(copy, name, length);
    copy[length] = '\0';
    return length + 1;
}

bool range_list_add(struct range_list *list, const char *domain, uint64_t id, const char *name,
                    struct traced_range traced)
{
    if (list->count == MAX_OPEN_RANGES) {
        trace_range_withdraw(traced);
        return false;
    }
    list->ranges[list->count++] = (struct open_range){id, domain, list->names_used, 0, traced};
    list->names_used += (uint32_t)range_name_copy(list->names + list->names_used, name);
    return true;
}

static void remove_at(struct range_list *list, uint32_t place)
{
    char *name = list->names + list->ranges[place].name_offset;
    uint32_t size = (uint32_t)strlen(name) + 1;
    list->names_used -= size;
    memmove(name, name + size, list->names_used - list->ranges[place].name_offset);
    list->count--;
    for (uint32_t i = place; i < list->count; i++) {
        list->ranges[i] = list->ranges[i + 1];
        list->ranges[i].name_offset -= size;
    }
    list->resolved = list->resolved < place ? list->resolved : place;
}

bool range_list_remove(struct range_list *list, const char *domain, uint64_t id)
{
    for (uint32_t place = list->count; place-- > 0;) {
        const struct open_range *range = &list->ranges[place];
        if (domain && range->domain != domain)
            continue;
        if (range->id == id) {
            if (tracing)
                trace_range_ends(range->traced);
            remove_at(list, place);
            return true;
        }
        /* Ids rise along the list. */
        if (range->id < id)
            break;
    }
    return false;
}

uint32_t range_list_resolve(struct range_list *list, struct thread *thread, uint64_t base,
                            enum cct_attribute_kind kind)
{
    if (list->base != base)
        list->resolved = 0;
    list->base = base;
    uint32_t set = list->resolved ? list->ranges[list->resolved - 1].set : (uint32_t)base;
    for (; list->resolved < list->count; list->resolved++) {
        struct open_range *range = &list->ranges[list->resolved];
        set = range_set_with(thread, set, kind, range->domain, list->names + range->name_offset);
        range->set = set;
    }
    return set;
}
