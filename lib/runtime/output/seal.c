/* Seals the profile, and holds back the calls that other threads make after that. */
#include "lib/runtime/output/seal.h"

#include "cct/base/keep.h"
#include "cct/write/seal.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/output/perf_map.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process.h"

#include <stdlib.h>
#include <string.h>

enum seal_state {
    UNSEALED,
    /* One thread is sealing the profile, or breaking the seal. */
    CHANGING,
    SEALED,
};

_Atomic bool profile_is_sealed;
static _Atomic enum seal_state state;
static _Thread_local bool is_sealer __attribute__((tls_model("initial-exec")));

static void forget_parent(void)
{
    profile_is_sealed = false;
    state = UNSEALED;
    is_sealer = false;
}

IN_FORKED_CHILD(forget_parent)

static bool begin_change(enum seal_state from)
{
    return atomic_compare_exchange_strong(&state, &from, CHANGING);
}

void seal_profile(void)
{
    struct cct_writer *writer = process_writer();
    if (!writer || !begin_change(UNSEALED))
        return;
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    is_sealer = true;
    /* A copy gets its checksums whenever it is made of a finished profile. */
    if (!staging_is_copying()) {
        profile_is_sealed = true;
        cct_store_seal(&writer->store);
    }
    symbolizer_finish();
    state = SEALED;
}

/* A signal handler may have interrupted the lock's holder, which then appends nothing meanwhile. */
static void unseal_store(struct cct_writer *writer)
{
    bool locked = lock_before(&writer->lock, cct_now_ns() + THREAD_WAIT_NS);
    int error = cct_store_unseal(&writer->store);
    if (locked)
        cct_unlock(&writer->lock);
    if (error)
        WARN_ONCE("later calls are not recorded: cannot reopen %s: %s", writer->store.path,
                  strerror(error));
}

static bool break_if_sealed(void)
{
    struct cct_writer *writer = process_writer();
    if (!writer || !begin_change(SEALED))
        return false;
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    if (profile_is_sealed)
        unseal_store(writer);
    symbolizer_resume();
    perf_map_resume(writer);
    is_sealer = false;
    profile_is_sealed = false;
    state = UNSEALED;
    return true;
}

void seal_break(void)
{
    break_if_sealed();
}

static void seal_last(int status, void *unused)
{
    (void)status, (void)unused;
    seal_profile();
}

/* The sealer itself comes here from an exit handler that is older than ours. */
void seal_await_end(void)
{
    KEEP_ERRNO;
    while (!is_sealer && profile_is_sealed && state == CHANGING && process_writer())
        nap_before(UINT64_MAX);
    WAIT_WHILE(!is_sealer && profile_is_sealed, THREAD_WAIT_NS);
    if (break_if_sealed())
        on_exit(seal_last, NULL);
}
