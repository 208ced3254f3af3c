/* Sends descriptors and not paths, which may later lead to another file or to none. */
#include "lib/runtime/output/symbolizer.h"

#include "cct/base/file.h"
#include "cct/base/keep.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/daemon.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PROGRAM "gpucct/gpucct-symbolizer"

enum {
    ATTEMPTS = 3
};

enum link_state {
    UNLINKED,
    LINKING,
    LINKED,
    /* After one warning, nothing more is tried. */
    BROKEN,
};

static struct {
    _Atomic enum link_state state;
    /* It stays that of the first directory, whose symbolizer has the modules. */
    struct symbolizer_address place;
    const char *_Atomic copy_path;
    void *lifeline;
    char program[PATH_MAX];
} node;

static void forget_parent(void)
{
    memset(&node, 0, sizeof node);
}

IN_FORKED_CHILD(forget_parent)

/* Whoever gets the address starts the program. Requests queue there until it is up. */
static int start_symbolizer(void)
{
    int listener = symbolizer_listen(&node.place);
    if (listener < 0)
        return -listener;
    int error = daemon_start(node.program, listener);
    close(listener);
    return error;
}

/* A connection, or a negative errno. A symbolizer may be starting, busy or leaving just now. */
static int deliver(const struct symbolizer_message *message, uint64_t deadline)
{
    for (;;) {
        int connection = symbolizer_send(&node.place, message);
        int error = connection == -ECONNREFUSED ? start_symbolizer() : -connection;
        bool passes = error == 0 || error == EADDRINUSE || error == EAGAIN || error == EPIPE ||
                      error == ECONNRESET || error == ETOOMANYREFS;
        if (connection >= 0)
            return connection;
        if (!passes || !nap_before(deadline))
            return error ? -error : -ETIMEDOUT;
    }
}

/* A symbolizer that was leaving gives no answer, and another is started. A late one goes on. */
static int ask(const struct symbolizer_message *message)
{
    uint64_t deadline = cct_now_ns() + THREAD_WAIT_NS;
    int answer = ECONNRESET;
    for (int attempt = 0; answer == ECONNRESET && attempt < ATTEMPTS; attempt++) {
        int connection = deliver(message, deadline);
        if (connection < 0)
            return -connection;
        answer = symbolizer_await(connection, deadline);
    }
    return answer == ETIMEDOUT ? 0 : answer;
}

static int post(const struct symbolizer_message *message)
{
    int connection = deliver(message, cct_now_ns() + THREAD_WAIT_NS);
    if (connection < 0)
        return -connection;
    close(connection);
    return 0;
}

/* The kernel knows where the file is, even if its directory has been moved. */
static int open_directory_of(int fd)
{
    static char target[PATH_MAX];
    char proc_path[sizeof "/proc/thread-self/fd/-2147483648"];
    snprintf(proc_path, sizeof proc_path, "/proc/thread-self/fd/%d", fd);
    ssize_t length = readlink(proc_path, target, sizeof target - 1);
    char *name = length > 0 ? memrchr(target, '/', (size_t)length) : NULL;
    if (!name)
        return -1;
    name[1] = '\0';
    return open(target, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A staging file is the fresher while the process runs, and is removed at its end. */
static int describe(struct symbolizer_message *message, enum request_kind kind)
{
    struct cct_store *store = &process_writer()->store;
    const char *copy_path = node.copy_path;
    int profile = cct_store_open(store);
    int copy = copy_path ? cct_file_reopen(copy_path) : -1;
    int directory = open_directory_of(copy_path ? copy : profile);
    if (profile >= 0 && copy >= 0)
        close(copy);
    *message = (struct symbolizer_message){
        .request = {.kind = kind, store->header->pid, store->header->start_unix_ns},
        .fds = {profile >= 0 ? profile : copy, directory, -1},
        .fd_count = REQUEST_LIFELINE_FD};
    return message->fds[REQUEST_PROFILE_FD] < 0 || directory < 0 ? ENOENT : 0;
}

static void close_all(const struct symbolizer_message *message)
{
    for (size_t i = 0; i < REQUEST_FDS; i++) {
        if (message->fds[i] >= 0)
            close(message->fds[i]);
    }
}

/*
 * A memfd cannot be sealed while it is mapped for writing. So the symbolizer can tell when we have
 * ended in any way, from any pid namespace, and without a descriptor of ours.
 */
static int add_lifeline(struct symbolizer_message *message)
{
    int fd = memfd_create("gpucct", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return errno;
    message->fds[message->fd_count++] = fd;
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return errno;
    madvise(page, 1, MADV_DONTFORK);
    cct_pages_free(node.lifeline, 1);
    node.lifeline = page;
    return 0;
}

static int find_symbolizer(int directory)
{
    struct stat status;
    if (fstat(directory, &status) != 0)
        return errno;
    const char *own = runtime_path();
    snprintf(node.program, sizeof node.program, "%.*s" PROGRAM, (int)(basename(own) - own), own);
    node.place = symbolizer_address_of(&status);
    /* One that a worker started has become our child, and a wait for all children must end. */
    if (daemon_adopts_orphans() && start_symbolizer() == EADDRINUSE) {
        status.st_ino += cct_now_ns();
        node.place = symbolizer_address_of(&status);
    }
    return 0;
}

static void give_up(int error)
{
    node.state = BROKEN;
    WARN_ONCE("names will be read from the binaries, and not kept: %s: %s", node.program,
              strerror(error));
}

/* A lack of the file, the directory or memory may pass, and has a warning of its own. */
static void follow(void)
{
    enum link_state unlinked = UNLINKED;
    if (!atomic_compare_exchange_strong(&node.state, &unlinked, LINKING))
        return;
    struct symbolizer_message message;
    bool has_files = describe(&message, REQUEST_FOLLOW) == 0;
    int error =
        has_files && !node.place.size ? find_symbolizer(message.fds[REQUEST_DIRECTORY_FD]) : 0;
    if (has_files && !error)
        error = add_lifeline(&message);
    if (has_files && !error)
        error = ask(&message);
    close_all(&message);
    if (error && error != ENOMEM)
        give_up(error);
    else
        node.state = has_files && !error ? LINKED : UNLINKED;
}

static void await_link(void)
{
    WAIT_WHILE(node.state == LINKING, THREAD_WAIT_NS);
}

void symbolizer_note_copy(const char *path)
{
    node.copy_path = path;
}

void symbolizer_hold(const struct symbolizer_message *module)
{
    follow();
    await_link();
    int error = node.state == LINKED ? post(module) : 0;
    if (error)
        give_up(error);
}

void symbolizer_finish(void)
{
    enum link_state linked = LINKED;
    if (node.place.size)
        follow();
    await_link();
    if (!atomic_compare_exchange_strong(&node.state, &linked, LINKING))
        return;
    struct symbolizer_message message;
    int error = describe(&message, REQUEST_FINISH) == 0 ? ask(&message) : 0;
    close_all(&message);
    if (error && !process_writer()->store.error)
        WARN_ONCE("not all names were kept, so keep the binaries: %s", strerror(error));
    node.state = LINKED;
}

void symbolizer_catch_up(void)
{
    DEFER_CANCELLATION;
    fork_gate_enter();
    if (node.state == LINKED)
        ask(&(struct symbolizer_message){.request = {.kind = REQUEST_CATCH_UP}});
    fork_gate_leave();
}

void symbolizer_resume(void)
{
    enum link_state linked = LINKED;
    fork_gate_enter();
    if (atomic_compare_exchange_strong(&node.state, &linked, UNLINKED))
        follow();
    fork_gate_leave();
}
