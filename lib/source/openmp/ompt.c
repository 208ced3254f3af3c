/*
 * Follows LLVM's runtime, and Intel's, as an OMPT tool. A runtime takes only one, so this yields
 * to the user's. It stands in for the runtime's own ompt_start_tool, which is weak: a tool that the
 * loader finds earlier wins by itself.
 */
#include "lib/runtime/capture/work_entry.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/thread/creation.h"
#include "lib/source/openmp/kmp_bodies.h"

#define START_TOOL "ompt_start_tool"

/* The numbers and layouts that the OpenMP specification gives. */
enum ompt_event {
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_PARALLEL_END = 4,
    OMPT_TASK_CREATE = 5,
    OMPT_TASK_SCHEDULE = 6,
    OMPT_IMPLICIT_TASK = 7,
};

enum {
    OMPT_SCOPE_BEGIN = 1,
    OMPT_SET_ALWAYS = 5,
    OMPT_TASK_INITIAL = 0x1,
    OMPT_TASK_TASKWAIT = 0x10,
    OMPT_PARALLEL_LEAGUE = 0x40000000,
};

struct ompt_frame {
    uintptr_t exit_frame;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(enum ompt_event event, ompt_function *callback);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int initial_device, uint64_t *data);
    void (*finalize)(uint64_t *data);
    uint64_t data;
};

typedef struct ompt_tool *ompt_start(unsigned version, const char *runtime);

enum {
    MAX_RUNTIMES = 8
};

/* The latest that were loaded. */
static struct runtime {
    ompt_start *original;
    struct ompt_tool tool;
} runtimes[MAX_RUNTIMES];
static unsigned runtime_count;

/*
 * The runtime keeps a word for each region and task. It has the handover under which that runs,
 * and these flags, for which a creator's address leaves room.
 */
#define CALLED_BY_RUNTIME UINT64_C(1)
#define IS_LEAGUE UINT64_C(2)

/* That of the task which this thread runs. */
static _Thread_local uint64_t running __attribute__((tls_model("initial-exec")));

static uint64_t flags_in(uint64_t word)
{
    return frame_is_creator(word) ? word & (CALLED_BY_RUNTIME | IS_LEAGUE) : 0;
}

static void switch_to(uint64_t word)
{
    running = word;
    this_handover.frame = word - flags_in(word);
}

/* The maker's word is what we come back to, even if another runtime has handed over since. */
static uint64_t make_work(uint64_t *maker, const struct ompt_frame *frame,
                          struct creation *creation)
{
    if (*maker - flags_in(*maker) != this_handover.frame)
        running = *maker = this_handover.frame;
    if (flags_in(*maker) & CALLED_BY_RUNTIME)
        creation->exit_frame = frame->exit_frame;
    cct_frame creator = creation_capture(creation);
    return creator ? creator | CALLED_BY_RUNTIME : this_handover.frame;
}

/* Each team of a league starts with a region that is the runtime's own. */
static void begin_region(uint64_t *task, const struct ompt_frame *frame, uint64_t *region,
                         unsigned members, unsigned flags, const void *caller)
{
    (void)members;
    if ((flags_in(*task) & IS_LEAGUE) && !caller) {
        *region = *task - IS_LEAGUE;
        return;
    }
    *region = make_work(
        task, frame,
        &(struct creation){ORIGIN_OF_CALLER(), CCT_OMP_PARALLEL, .body = kmp_take_region_body()});
    if ((flags & OMPT_PARALLEL_LEAGUE) && flags_in(*region))
        *region |= IS_LEAGUE;
}

static void end_region(const uint64_t *region, const uint64_t *task)
{
    (void)region;
    switch_to(*task);
}

/* The thread that opened the region goes back at its end. The others have nothing to go back to. */
static void change_member(int endpoint, const uint64_t *region, uint64_t *task, unsigned members,
                          unsigned index)
{
    (void)members;
    if (endpoint == OMPT_SCOPE_BEGIN && region && *region)
        switch_to(*task = *region);
    else if (endpoint == OMPT_SCOPE_BEGIN)
        *task = 0;
    else if (index > 0)
        switch_to(0);
}

/* The runtime divides a long task loop with tasks of its own, which act for the loop's maker. */
static void create_task(uint64_t *maker, const struct ompt_frame *frame, uint64_t *task,
                        unsigned flags)
{
    uintptr_t body = kmp_take_task_body();
    if (flags & (OMPT_TASK_INITIAL | OMPT_TASK_TASKWAIT))
        return;
    *task = *maker != running && flags_in(running)
                ? running
                : make_work(maker, frame,
                            &(struct creation){ORIGIN_OF_CALLER(), CCT_OMP_TASK, .body = body});
}

/*
 * There is no next task when an event is fulfilled, or a wait for dependences ends. An untied task
 * submits itself again to pause, and that is a switch and no creation.
 */
static void switch_task(const uint64_t *prior, int status, const uint64_t *next)
{
    (void)prior, (void)status;
    kmp_task = NULL;
    if (next)
        switch_to(*next);
}

/* The callbacks leave out the arguments at the end that they do not need. */
static int initialize(ompt_lookup *lookup, int initial_device, uint64_t *data)
{
    static const struct {
        enum ompt_event event;
        ompt_function *function;
    } callbacks[] = {
        {OMPT_PARALLEL_BEGIN, (ompt_function *)begin_region},
        {OMPT_PARALLEL_END, (ompt_function *)end_region},
        {OMPT_IMPLICIT_TASK, (ompt_function *)change_member},
        {OMPT_TASK_CREATE, (ompt_function *)create_task},
        {OMPT_TASK_SCHEDULE, (ompt_function *)switch_task},
    };
    (void)initial_device;
    ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++) {
        if (!set || set(callbacks[i].event, callbacks[i].function) != OMPT_SET_ALWAYS)
            return false;
    }
    struct dl_phdr_info runtime;
    *data = (uintptr_t)lookup;
    return loader_find(*data, &runtime) && work_entry_add_runtime(&runtime);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the specification gives its type. */
static void finalize(uint64_t *data)
{
    work_entry_remove_runtime(*data);
}

static int has_thread_sanitizer(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    return elf_export(module, "__tsan_init") != NULL;
}

/* If we decline, the runtime tries that list, and then Archer, which ThreadSanitizer needs. */
static bool has_later_tool(void)
{
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    return (libraries && libraries[0]) || loader_visit(has_thread_sanitizer, NULL);
}

static struct runtime *runtime_at(uintptr_t address)
{
    struct dl_phdr_info module;
    for (unsigned age = 0; age < MAX_RUNTIMES && loader_find(address, &module); age++) {
        struct runtime *runtime = &runtimes[(runtime_count - 1 - age) % MAX_RUNTIMES];
        if (elf_segment_at(&module, (uintptr_t)runtime->original))
            return runtime;
    }
    return NULL;
}

/* The original looks for a tool among the libraries that follow the runtime. */
static struct ompt_tool *start_tool(unsigned version, const char *name)
{
    struct runtime *runtime = runtime_at((uintptr_t)__builtin_return_address(0));
    struct ompt_tool *users = runtime ? runtime->original(version, name) : NULL;
    return users || !runtime || has_later_tool() ? users : &runtime->tool;
}

static void notice(const struct dl_phdr_info *library)
{
    if (library_is_named(library, "libomptarget."))
        work_entry_add_helper(library);
    bool may_be_runtime = library_is_named(library, "libomp") ||
                          library_is_named(library, "libiomp") ||
                          library_is_named(library, "libgomp");
    uintptr_t original = may_be_runtime ? binding_original(library, START_TOOL) : 0;
    if (!original || !elf_export(library, "__kmpc_fork_call"))
        return;
    runtimes[runtime_count++ % MAX_RUNTIMES] =
        (struct runtime){(ompt_start *)original, {initialize, finalize, 0}};
    binding_change_own(library, START_TOOL, (uintptr_t)start_tool);
    kmp_bodies_watch(library);
}

const struct source ompt_source = {.notice_library = notice};
