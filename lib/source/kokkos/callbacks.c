/* Ours begin after the tool's and end before them, so its own GPU calls get no label. */
#include "lib/source/kokkos/callbacks.h"

#include "cct/base/words.h"
#include "lib/runtime/events/allocation_label.h"
#include "lib/runtime/events/labels.h"
#include "lib/runtime/ranges/range_names.h"
#include "lib/source/kokkos/regions.h"

#include <string.h>

/* Part of the symbol of each kernel that Kokkos makes from a functor. */
#define SIGNATURE "6Kokkos4Impl"
/* Kokkos reports the fill of a new View as a loop, with the View's label between these two. */
#define FILL_PREFIX "Kokkos::View::initialization ["
#define FILL_SUFFIX "] via memset"
/* Tools know the fences that they are owed by this name, and leave them out of their reports. */
#define OWED_FENCE "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence"

/* These three are written only while Kokkos starts. */
static kokkos_callback *tool[KOKKOS_KNOWN_EVENTS];
static struct kokkos_settings tool_settings;
static void (*fence)(uint32_t device);

static _Thread_local bool is_fencing __attribute__((tls_model("initial-exec")));

/* The tool's callback has the type of `ours`. */
#define PASS_ON(event, ours, ...)                                                                  \
    if (tool[event])                                                                               \
    ((__typeof__(&(ours)))tool[event])(__VA_ARGS__)

/*
 * Kokkos would fence before each of our callbacks, also where the tool has none. So it is told not
 * to, and the tool gets from here just the fences that it would have had alone.
 */
static void fence_for_tool(enum kokkos_event event)
{
    if (!tool[event] || !tool_settings.needs_fences || !fence)
        return;
    is_fencing = true;
    fence(0);
    is_fencing = false;
}

static void request_settings(uint32_t count, struct kokkos_settings *settings)
{
    tool_settings = *settings;
    PASS_ON(KOKKOS_REQUEST_SETTINGS, request_settings, count, &tool_settings);
    *settings = tool_settings;
    settings->needs_fences = false;
}

static void provide_actions(uint32_t count, struct kokkos_actions actions)
{
    fence = actions.fence;
    PASS_ON(KOKKOS_PROVIDE_ACTIONS, provide_actions, count, actions);
}

static void begin_fence(const char *name, uint32_t device, uint64_t *id)
{
    PASS_ON(KOKKOS_BEGIN_FENCE, begin_fence, is_fencing ? OWED_FENCE : name, device, id);
}

static bool is_host(uint32_t device)
{
    uint32_t type = device >> KOKKOS_TYPE_SHIFT;
    return type == KOKKOS_SERIAL || type == KOKKOS_OPENMP || type == KOKKOS_HPX ||
           type == KOKKOS_THREADS;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

__attribute__((noinline)) static void begin_fill(const char *label)
{
    char view[RANGE_NAME_SIZE];
    range_name_copy(view, label + strlen(FILL_PREFIX));
    if (ends_with(view, FILL_SUFFIX))
        view[strlen(view) - strlen(FILL_SUFFIX)] = '\0';
    label_begin(&(struct label){.kind = LABEL_OF_DATA, .text = view});
}

static void begin_loop(const char *label, uint32_t device)
{
    if (cct_starts_with(label, FILL_PREFIX) && ends_with(label, FILL_SUFFIX))
        begin_fill(label);
    else
        label_begin(&(struct label){is_host(device) ? LABEL_OF_HOST_LOOP : LABEL_OF_KERNEL, label,
                                    .signature = SIGNATURE});
}

#define LOOP_CALLBACKS(pattern, BEGIN, END)                                                        \
    static void begin_##pattern(const char *label, uint32_t device, uint64_t *id)                  \
    {                                                                                              \
        fence_for_tool(BEGIN);                                                                     \
        PASS_ON(BEGIN, begin_##pattern, label, device, id);                                        \
        begin_loop(label, device);                                                                 \
    }                                                                                              \
    static void end_##pattern(uint64_t id)                                                         \
    {                                                                                              \
        label_end();                                                                               \
        fence_for_tool(END);                                                                       \
        PASS_ON(END, end_##pattern, id);                                                           \
    }

LOOP_CALLBACKS(for, KOKKOS_BEGIN_FOR, KOKKOS_END_FOR)
LOOP_CALLBACKS(reduce, KOKKOS_BEGIN_REDUCE, KOKKOS_END_REDUCE)
LOOP_CALLBACKS(scan, KOKKOS_BEGIN_SCAN, KOKKOS_END_SCAN)

static void push_region(const char *name)
{
    fence_for_tool(KOKKOS_PUSH_REGION);
    PASS_ON(KOKKOS_PUSH_REGION, push_region, name);
    region_push(name);
}

/* The fence waits for the region's work, and so belongs to it. */
static void pop_region(void)
{
    fence_for_tool(KOKKOS_POP_REGION);
    region_pop();
    if (tool[KOKKOS_POP_REGION])
        tool[KOKKOS_POP_REGION]();
}

static void create_section(const char *name, uint32_t *id)
{
    uint32_t tools_id = 0;
    PASS_ON(KOKKOS_CREATE_SECTION, create_section, name, &tools_id);
    *id = section_create(name, tools_id);
}

#define SECTION_CALLBACK(action, EVENT)                                                            \
    static void action##_section(uint32_t id)                                                      \
    {                                                                                              \
        uint32_t tools_id = section_##action(id);                                                  \
        PASS_ON(EVENT, action##_section, tools_id);                                                \
    }

SECTION_CALLBACK(start, KOKKOS_START_SECTION)
SECTION_CALLBACK(stop, KOKKOS_STOP_SECTION)
SECTION_CALLBACK(destroy, KOKKOS_DESTROY_SECTION)

/* `address` is what the allocator returned, which is the View's header and not its data. */
static void allocate(struct kokkos_space space, const char *label, const void *address,
                     uint64_t bytes)
{
    allocation_label((uintptr_t)address, label);
    PASS_ON(KOKKOS_ALLOCATE, allocate, space, label, address, bytes);
}

/* For a plain value, Kokkos gives one of two words in place of a label. */
static bool is_view(const char *label)
{
    return strcmp(label, "Scalar") != 0 && strcmp(label, "(none)") != 0;
}

static const char *or_unnamed(const char *label)
{
    return label[0] ? label : "<unnamed>";
}

static void begin_copy(struct kokkos_space to_space, const char *to, const void *to_address,
                       struct kokkos_space from_space, const char *from, const void *from_address,
                       uint64_t bytes)
{
    PASS_ON(KOKKOS_BEGIN_COPY, begin_copy, to_space, to, to_address, from_space, from, from_address,
            bytes);
    struct label label = {.kind = LABEL_OF_DATA, .text = is_view(from) ? from : to};
    if (is_view(from) && is_view(to) && (from[0] || to[0]))
        label = (struct label){LABEL_OF_DATA, or_unnamed(from), or_unnamed(to), NULL};
    label_begin(&label);
}

static void end_copy(void)
{
    label_end();
    if (tool[KOKKOS_END_COPY])
        tool[KOKKOS_END_COPY]();
}

#define OWN(name, function)                                                                        \
    {                                                                                              \
        "kokkosp_" name, (kokkos_callback *)(function)                                             \
    }

static const struct {
    const char *symbol;
    kokkos_callback *callback;
} own[KOKKOS_KNOWN_EVENTS] = {
    [KOKKOS_BEGIN_FOR] = OWN("begin_parallel_for", begin_for),
    [KOKKOS_END_FOR] = OWN("end_parallel_for", end_for),
    [KOKKOS_BEGIN_REDUCE] = OWN("begin_parallel_reduce", begin_reduce),
    [KOKKOS_END_REDUCE] = OWN("end_parallel_reduce", end_reduce),
    [KOKKOS_BEGIN_SCAN] = OWN("begin_parallel_scan", begin_scan),
    [KOKKOS_END_SCAN] = OWN("end_parallel_scan", end_scan),
    [KOKKOS_PUSH_REGION] = OWN("push_profile_region", push_region),
    [KOKKOS_POP_REGION] = OWN("pop_profile_region", pop_region),
    [KOKKOS_ALLOCATE] = OWN("allocate_data", allocate),
    [KOKKOS_CREATE_SECTION] = OWN("create_profile_section", create_section),
    [KOKKOS_START_SECTION] = OWN("start_profile_section", start_section),
    [KOKKOS_STOP_SECTION] = OWN("stop_profile_section", stop_section),
    [KOKKOS_DESTROY_SECTION] = OWN("destroy_profile_section", destroy_section),
    [KOKKOS_BEGIN_COPY] = OWN("begin_deep_copy", begin_copy),
    [KOKKOS_END_COPY] = OWN("end_deep_copy", end_copy),
    [KOKKOS_BEGIN_FENCE] = OWN("begin_fence", begin_fence),
    [KOKKOS_PROVIDE_ACTIONS] = OWN("provide_tool_programming_interface", provide_actions),
    [KOKKOS_REQUEST_SETTINGS] = OWN("request_tool_settings", request_settings),
};

enum kokkos_event callbacks_event_named(const char *symbol)
{
    for (enum kokkos_event event = 0; event < KOKKOS_KNOWN_EVENTS; event++) {
        if (own[event].symbol && strcmp(own[event].symbol, symbol) == 0)
            return event;
    }
    return 0;
}

kokkos_callback *callbacks_wrap(enum kokkos_event event, kokkos_callback *theirs)
{
    if (!own[event].callback || theirs == own[event].callback)
        return theirs;
    tool[event] = theirs;
    return theirs || event != KOKKOS_BEGIN_FENCE ? own[event].callback : NULL;
}

bool callbacks_have_tool(void)
{
    enum kokkos_event event = 0;
    while (event < KOKKOS_KNOWN_EVENTS && !tool[event])
        event++;
    return event < KOKKOS_KNOWN_EVENTS;
}
