/*
 * gpucct-symbolizer: names the frames of a run while its binaries are still there. The runtime
 * starts one for each node, with a listening socket as its standard input. It ends with the last
 * process that it follows.
 */
#include "cct/base/clock.h"
#include "lib/analysis/symbols/stored_names.h"
#include "lib/analysis/tree/call_paths.h"
#include "lib/symbolizer/clients.h"
#include "lib/symbolizer/generated_names.h"
#include "lib/symbolizer/held_files.h"
#include "lib/symbolizer/names_file.h"
#include "lib/symbolizer/request_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define FIRST_REQUEST_NS (10 * CCT_NS_PER_SECOND)
#define PERIOD_NS (100 * CCT_NS_PER_MS)
#define LONGEST_PERIOD_NS (2 * CCT_NS_PER_SECOND)
#define LONGEST_TURN_NS (30 * CCT_NS_PER_SECOND)
#define AWAITED_TURN_NS (500 * CCT_NS_PER_MS)

enum {
    TURN_POLL_MS = 10,
    /* After a round of work it rests so many times as long, unless it is asked. */
    REST_FACTOR = 4,
};

static struct run run;
static struct call_paths paths;
static struct path_builder *builder;
static struct names_file file = {.run = &run};
static uint32_t named_contexts = 1;
static uint32_t named_leaves = 1;
/* A process has named its directory since the file was last brought up to date. */
static bool may_have_moved;

/* A launcher may have bound the process that started us to one core, which is that rank's. */
static void leave_the_program_alone(void)
{
    cpu_set_t every_core;
    memset(&every_core, 0xFF, sizeof every_core);
    sched_setaffinity(0, sizeof every_core, &every_core);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

/* They start closed, and no profile must get a number that a library may print to. */
static void fill_standard_streams(void)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_WRONLY);
    }
}

/* True if someone waits for an answer. */
static bool handle_requests(struct queued_request *requests)
{
    bool is_awaited = false;
    for (struct queued_request *queued = requests; queued; queued = queued->next) {
        uint32_t kind = queued->message.request.kind;
        if (kind == REQUEST_HOLD) {
            if (!generated_names_hold(&queued->message))
                held_files_add(&queued->message);
        } else if (kind != REQUEST_CATCH_UP) {
            names_file_place(&file, &queued->message);
            clients_add(&queued->message);
            may_have_moved = true;
        }
        is_awaited |= queued->connection >= 0;
    }
    return is_awaited;
}

static bool has_unknown_frame(void)
{
    for (uint32_t i = named_contexts; i < run.contexts.count; i++) {
        cct_frame frame = run.contexts.at[i].frame;
        if (cct_frame_has_module(frame) && !table_find(&run.known.frames.table, &frame))
            return true;
    }
    return false;
}

/*
 * Most nodes of a job have the same frames. One reads the binaries while the others wait for its
 * file. Where the lock does not reach other nodes, they only repeat its work.
 */
static void take_turn(bool is_awaited)
{
    for (uint64_t start = cct_now_ns(); has_unknown_frame(); poll(NULL, 0, TURN_POLL_MS)) {
        bool is_taken = flock(file.directory, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        stored_names_load_directory(&run, file.directory_path);
        uint64_t longest =
            is_awaited || request_queue_is_awaited() ? AWAITED_TURN_NS : LONGEST_TURN_NS;
        if (!is_taken || cct_now_ns() - start > longest)
            return;
    }
}

/* Returns 0 or an errno. */
static int keep_names(bool is_awaited)
{
    take_turn(is_awaited);
    uint32_t first_frame = run.known.frames.count;
    bool named = builder ? path_builder_catch_up(builder)
                         : (builder = path_builder_open(&paths, &run)) != NULL;
    held_files_check(first_frame);
    named_contexts = run.contexts.count;
    named_leaves = run.leaves.count;
    may_have_moved = false;
    int error = named ? names_file_update(&file) : ENOMEM;
    flock(file.directory, LOCK_UN);
    /* The builder has the files open too. The next one finds the names known. */
    if (!named || held_files_trim()) {
        path_builder_close(builder);
        call_paths_free(&paths);
        paths = (struct call_paths){0};
        builder = NULL;
    }
    return error;
}

/* A module is sent before its first frame is recorded, so they are taken in the opposite order. */
static void work_one_round(void)
{
    struct queued_request *requests = request_queue_take(false);
    bool is_awaited = handle_requests(requests);
    clients_read(&run);
    struct queued_request *modules = request_queue_take(true);
    handle_requests(modules);
    requests_close(modules, 0);
    file.is_outdated |= clients_name_generated_code();
    bool has_news = may_have_moved || file.is_outdated || named_contexts < run.contexts.count ||
                    named_leaves < run.leaves.count;
    int error = clients_remain() && (has_news || is_awaited) ? keep_names(is_awaited) : 0;
    /* Before the answer: NFS cannot remove a directory while one of its files is open. */
    clients_drop_ended();
    requests_close(requests, error);
}

int main(void)
{
    fill_standard_streams();
    leave_the_program_alone();
    if (!run_init(&run, &(struct run_options){.is_own = true, .open_module = held_files_open}) ||
        !held_files_init(&run) || !request_queue_open(STDIN_FILENO)) {
        fputs("gpucct-symbolizer: cannot start; it is only for gpucct's own use\n", stderr);
        return 2;
    }
    uint64_t first_request = cct_now_ns() + FIRST_REQUEST_NS;
    for (int64_t rest = PERIOD_NS;;) {
        request_queue_wait(rest);
        uint64_t start = cct_now_ns();
        work_one_round();
        if (!clients_remain() && (file.name[0] || start > first_request))
            request_queue_exit_if_empty();
        rest =
            MIN(MAX((int64_t)(cct_now_ns() - start) * REST_FACTOR, PERIOD_NS), LONGEST_PERIOD_NS);
    }
}
