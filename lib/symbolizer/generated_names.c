/* A map has no times. If it has several names for an address, any of them may be the one that ran.
 */
#include "lib/symbolizer/generated_names.h"

#include "lib/common/elf/perf_map.h"
#include "lib/symbolizer/perf_map_file.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES = 3
};

struct generated_frame {
    uint64_t address;
    /* One more than is shown, to tell that there are others. */
    const char *names[MOST_NAMES + 1];
    bool is_replaced;
    bool has_changed;
};

struct generated_code {
    struct generated_code *next;
    int64_t start_ns;
    struct perf_map_file file;
    struct run *run;
    /* How many of the profile's have been seen. */
    uint32_t seen_frames;
    uint32_t seen_properties;
    /* By rising address. */
    TABLE_OF(struct generated_frame) frames;
};

static struct generated_code *processes;

static struct generated_code **find_process(uint64_t pid, int64_t start_ns)
{
    struct generated_code **link = &processes;
    while (*link && ((*link)->file.pid != pid || (*link)->start_ns != start_ns))
        link = &(*link)->next;
    return link;
}

bool generated_names_hold(struct symbolizer_message *message)
{
    if (strcmp(message->path, GENERATED_MODULE) != 0)
        return false;
    const struct symbolizer_request *module = &message->request;
    struct generated_code **link = find_process(module->file_size, module->modified_ns);
    if (!*link && (*link = calloc(1, sizeof **link))) {
        (*link)->start_ns = module->modified_ns;
        (*link)->file = (struct perf_map_file){(uint32_t)module->file_size, -1, .fd = -1};
        LIST_INIT((*link)->frames);
    }
    if (*link) {
        perf_map_file_hold(&(*link)->file, message->fds[REQUEST_MODULE_FD]);
        message->fds[REQUEST_MODULE_FD] = -1;
    }
    return true;
}

void generated_names_drop(const struct symbolizer_request *process)
{
    struct generated_code **link = find_process(process->pid, (int64_t)process->start_ns);
    struct generated_code *code = *link;
    if (!code)
        return;
    *link = code->next;
    perf_map_file_close(&code->file);
    table_free(&code->frames.table);
    free(code);
}

/* The index of the first frame at or after `address`; the count if there is none. */
static uint32_t first_from(const struct generated_code *code, uint64_t address)
{
    uint32_t low = 1;
    for (uint32_t high = code->frames.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->frames.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct generated_frame *frame_at(struct generated_code *code, uint64_t address)
{
    uint32_t place = first_from(code, address);
    if (place < code->frames.count && code->frames.at[place].address == address)
        return &code->frames.at[place];
    struct generated_frame frame = {.address = address};
    uint32_t last = table_add(&code->frames.table, &frame);
    if (!last)
        return &code->frames.at[0];
    memmove(&code->frames.at[place + 1], &code->frames.at[place], (last - place) * sizeof frame);
    code->frames.at[place] = frame;
    return &code->frames.at[place];
}

/* True if there are new frames. */
static bool take_news(struct generated_code *code, const struct cct_profile *profile,
                      uint32_t module)
{
    uint32_t known = code->frames.count;
    for (; code->seen_frames < profile->counts[CCT_FRAMES]; code->seen_frames++) {
        cct_frame frame = profile->frames[code->seen_frames];
        if (cct_frame_module(frame) == module)
            frame_at(code, cct_frame_offset(frame));
    }
    for (; code->seen_properties < profile->counts[CCT_PROPERTIES]; code->seen_properties++) {
        const struct cct_property *property = &profile->properties[code->seen_properties];
        if (strcmp(profile->strings + property->key, REPLACED_CODE_PROPERTY) != 0)
            continue;
        struct generated_frame *frame =
            frame_at(code, strtoull(profile->strings + property->value, NULL, 16));
        frame->is_replaced = frame->has_changed = true;
    }
    return code->frames.count > known;
}

static void add_name(struct generated_frame *frame, const char *name)
{
    for (size_t i = 0; i <= MOST_NAMES && frame->names[i] != name; i++) {
        if (!frame->names[i]) {
            frame->names[i] = name;
            frame->has_changed = true;
            return;
        }
    }
}

static void take_entry(const struct perf_map_entry *entry, void *data)
{
    struct generated_code *code = data;
    for (uint32_t i = first_from(code, entry->start);
         i < code->frames.count && code->frames.at[i].address - entry->start < entry->size; i++)
        add_name(&code->frames.at[i], pool_text(&code->run->strings, entry->name));
}

static const char *shown_name(struct string_pool *strings, const struct generated_frame *frame)
{
    const char *name = frame->names[0];
    for (size_t i = 1; i <= MOST_NAMES && frame->names[i]; i++)
        name = pool_format(strings, "%s or %s", name, i < MOST_NAMES ? frame->names[i] : "others");
    return name;
}

/* The name replaces what the run had. One that is withdrawn is provisional, and so is not kept. */
static void publish(struct run *run, cct_frame at, const struct generated_frame *frame)
{
    struct source_frame source = {.function = shown_name(&run->strings, frame)};
    struct resolved_frame resolved = {at,
                                      pool_text(&run->strings, GENERATED_MODULE),
                                      table_add(&run->known.sources.table, &source),
                                      1,
                                      .named = true,
                                      .provisional = frame->is_replaced};
    uint32_t index = table_add(&run->known.frames.table, &resolved);
    if (index)
        run->known.frames.at[index] = resolved;
}

static uint32_t generated_module(const struct cct_profile *profile)
{
    uint32_t module = profile->counts[CCT_MODULES] - 1;
    while (module > 0 &&
           strcmp(profile->strings + profile->modules[module].path, GENERATED_MODULE) != 0)
        module--;
    return module;
}

bool generated_names_update(const struct merge *merge, bool has_ended)
{
    const struct cct_profile *profile = merge->profile;
    struct generated_code *code =
        *find_process(profile->header.pid, (int64_t)profile->header.start_unix_ns);
    uint32_t module = code && code->frames.count ? generated_module(profile) : 0;
    if (!module || module >= merge->modules.count)
        return false;
    code->run = merge->run;
    bool has_new_frames = take_news(code, profile, module);
    if (perf_map_file_has_changed(&code->file) || has_new_frames || has_ended)
        perf_map_file_read(&code->file, cct_profile_property(profile, PERF_MAP_PROPERTY), has_ended,
                           take_entry, code);
    bool has_changed = false;
    for (uint32_t i = 1; i < code->frames.count; i++) {
        struct generated_frame *frame = &code->frames.at[i];
        if (!frame->has_changed || !frame->names[0])
            continue;
        publish(merge->run, merge_frame(merge, cct_make_frame(module, frame->address)), frame);
        frame->has_changed = false;
        has_changed = true;
    }
    return has_changed;
}
