/*
 * The program must behave as it does without us, so its own CUPTI clients always win. We begin with
 * the first API even where CUPTI can be shared: once a process has used the second, a client of the
 * first, such as torch.profiler, records nothing.
 */
#include "lib/source/cupti/session.h"

#include "cct/base/lock.h"
#include "lib/common/cuda/cupti_subscription.h"
#include "lib/common/cuda/driver.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/cuda/devices.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/clients.h"
#include "lib/source/cupti/flush.h"
#include "lib/source/cupti/subscriber.h"

#include <errno.h>
#include <unistd.h>

static struct cct_lock lock;
static _Atomic pid_t started_in;
static bool is_subscribed;
/* Nobody else has used our copy of CUPTI, so it is ours to finalize. */
static bool is_attached;

/* For each kind of claim, the function with which a client made it before we started. */
static const char *_Atomic earlier_claims[CLAIM_EVERYTHING + 1];
static const char *_Atomic hurried_claim;

static enum subscription_result subscribe(bool shared, struct cct_error *error)
{
    enum subscription_result result = subscription_begin(subscriber_receive, shared, error);
    is_subscribed = result == SUBSCRIBED;
    is_attached = is_subscribed && !earlier_claims[CLAIM_RECORDS] && !earlier_claims[CLAIM_COPY];
    if (!is_subscribed)
        return result;
    if (!subscriber_enable(error))
        failure_report("some CUDA calls will not be recorded", error);
    if (earlier_claims[CLAIM_RECORDS])
        failure_report_gap(RECORDS_ARE_MISSING ": gpucct gave way to a client that had called %s",
                           earlier_claims[CLAIM_RECORDS]);
    else if (!activity_start(error))
        failure_report("CUDA operations will have no device times", error);
    return result;
}

/* An earlier client may be in the middle of subscribing, and CUPTI would then let us in first. */
static enum subscription_result subscribe_first(struct cct_error *error)
{
    bool can_share = subscription_can_share();
    if (earlier_claims[CLAIM_SUBSCRIPTION] || earlier_claims[CLAIM_EVERYTHING] ||
        (earlier_claims[CLAIM_SHARE] && !can_share)) {
        cct_fail(error,
                 "gpucct gave way to another tool in the program, which started CUPTI first");
        return SUBSCRIPTION_TAKEN;
    }
    enum subscription_result result =
        earlier_claims[CLAIM_SHARE] ? SUBSCRIPTION_TAKEN : subscribe(false, error);
    return result == SUBSCRIPTION_TAKEN && can_share ? subscribe(true, error) : result;
}

static bool is_our_copy(uintptr_t address)
{
    struct dl_phdr_info module;
    return loader_find((uintptr_t)cupti.GetVersion, &module) && elf_segment_at(&module, address);
}

/* Finalizing is the only way to make room for another copy or the other API, but can harm others.
 */
static void leave(bool finalizes)
{
    flush_and_stop();
    cupti.Unsubscribe(subscription.handle);
    is_subscribed = false;
    if (finalizes && is_attached)
        cupti.Finalize();
    is_attached = false;
}

static void report_giving_way(const char *missing, const struct cupti_claim *claim)
{
    failure_report_gap("%s: gpucct gave way to %s, which called %s", missing, claim->client,
                       claim->function);
}

static bool restart_shared(const struct cupti_claim *claim)
{
    if (subscribe(true, &(struct cct_error){""}) != SUBSCRIBED)
        return false;
    subscriber_start_unified_memory();
    failure_report_gap("a moment's calls of other threads may be missing: gpucct restarted CUPTI "
                       "to share it with %s",
                       claim->client);
    return true;
}

static void give_way(const struct cupti_claim *claim)
{
    bool shares = claim->kind == CLAIM_SHARE && subscription_can_share();
    if (shares)
        flush_note_sharer();
    if (shares && subscription.shared)
        return;
    bool is_ours = is_our_copy(claim->copy);
    if (claim->kind == CLAIM_COPY && is_ours) {
        is_attached = false;
        return;
    }
    bool is_compatible = claim->kind <= CLAIM_SUBSCRIPTION && !subscription.shared && is_ours;
    if (is_compatible && claim->kind == CLAIM_RECORDS) {
        if (activity_is_on)
            report_giving_way(RECORDS_ARE_MISSING, claim);
        flush_and_stop();
        is_attached = false;
        return;
    }
    bool restarts = shares && is_attached;
    leave(!is_compatible && !subscription.shared);
    if (!restarts || !restart_shared(claim))
        report_giving_way("all CUDA calls are missing", claim);
}

/* Gives way to a client that could not wait for the lock, and is already at work. */
static void unlock(void)
{
    const char *function = atomic_exchange(&hurried_claim, NULL);
    if (function && is_subscribed) {
        is_attached = false;
        give_way(&(struct cupti_claim){CLAIM_EVERYTHING, function, "a client", 0});
    }
    cct_unlock(&lock);
}

/* They are there only for us, and must not keep the process alive. */
static void adopt_threads(void)
{
    struct dl_phdr_info module;
    if (loader_find((uintptr_t)cupti.GetVersion, &module))
        binding_change_import(&module, "pthread_create", (uintptr_t)own_threads_create);
}

void session_start(void)
{
    struct cct_error error;
    enum subscription_result result = SUBSCRIPTION_FAILED;
    if (cupti_load(&error)) {
        loader_adopt_driver(DRIVER_SONAME);
        loader_adopt_library(cupti.handle);
        adopt_threads();
        cct_lock(&lock);
        started_in = getpid();
        result = subscribe_first(&error);
        unlock();
    }
    /* Without a device the program makes no call, so nothing is lost. */
    if (result == SUBSCRIPTION_LACKS_DEVICE)
        warn_line("CUDA calls will not be recorded: %s", error.text);
    else if (result != SUBSCRIBED)
        failure_report("CUDA calls will not be recorded", &error);
    else if (cupti_version() == CUPTI_13_0)
        warn_line(CUPTI_13_0_FAULT " in place of %s", cupti.path);
}

/* CUPTI does not work in a forked child, and is not touched there. */
static void notice_claim(const struct cupti_claim *claim)
{
    if (!started_in)
        earlier_claims[claim->kind] = claim->function;
    if (started_in != getpid() || subscriber_has_failed || hurried_claim)
        return;
    /* The client may hold the loader's lock, which CUPTI needs to start on another thread. */
    if (!lock_before(&lock, cct_now_ns() + THREAD_WAIT_NS)) {
        hurried_claim = claim->function;
        return;
    }
    /* The threads that CUPTI starts for us inherit this. */
    sigset_t before = thread_block_signals();
    if (is_subscribed)
        give_way(claim);
    unlock();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A client may start CUPTI before anything starts the driver. */
static void watch_clients(void)
{
    if (settings()->cuda == CUDA_BY_CUPTI)
        clients_watch(notice_claim);
}

const struct source cupti_source = {
    .load = watch_clients,
    .notice_library = clients_notice_library,
    .identify_devices = cuda_devices_identify,
    .flush = flush_finished_work,
    .force = flush_at_other_ending,
    .may_need_this_thread = flush_may_need_this_thread,
};
