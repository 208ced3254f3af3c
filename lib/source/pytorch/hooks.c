/*
 * Stands in front of two functions of libtorch_cpu: the one that numbers each new autograd node,
 * and the one with which the engine evaluates it. PyTorch calls both through its tables of imports.
 */
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/thread/thread.h"
#include "lib/source/pytorch/backward.h"
#include "lib/source/pytorch/nodes.h"
#include "lib/source/pytorch/release.h"

#include <string.h>

#define NEXT_NUMBER "_ZN2at15sequence_number17get_and_incrementEv"
#define THREAD_ID "_ZN2at14RecordFunction15currentThreadIdEv"
#define EVALUATE                                                                                   \
    "_ZN5torch8autograd6Engine17evaluate_functionERSt10shared_ptrINS0_9GraphTaskEEPNS0_4NodeERNS0" \
    "_11InputBufferERKS2_INS0_10ReadyQueueEE"

typedef uint64_t number_function(void);

/* Set before any hook can be called. A process has one PyTorch, since they share a soname. */
static struct {
    bool is_loaded;
    _Atomic bool is_unchecked;
    struct torch_release release;
    const struct node_layout *layout;
    number_function *next_number;
    number_function *thread_id;
    node_evaluator *evaluate;
} torch;

/* Before a process's first GPU call, taking a thread's slot would open a profile. */
static bool is_recording(void)
{
    return process_writer() && !recording_paused;
}

static uint64_t next_number(void)
{
    if (!is_recording())
        return torch.next_number();
    struct origin origin = ORIGIN_OF_CALLER();
    /* A thread gets its id when it first asks, as the node's constructor is about to. */
    struct node_id node = {.thread_id = torch.thread_id(), .sequence_nr = torch.next_number()};
    struct thread *thread = thread_enter();
    if (thread) {
        nodes_remember(node, capture_context(&thread->capture, &origin));
        thread_leave(thread);
    }
    return node.sequence_nr;
}

static struct node_id id_of(const char *node)
{
    struct node_id id;
    memcpy(&id.thread_id, node + torch.layout->thread_id, sizeof id.thread_id);
    memcpy(&id.sequence_nr, node + torch.layout->sequence_nr, sizeof id.sequence_nr);
    return id;
}

static void evaluate(void *engine, void *task, const void *node, void *inputs, void *queue)
{
    if (process_writer())
        backward_evaluate(&(struct evaluation){torch.evaluate, engine, task, node, inputs, queue},
                          recording_paused ? 0 : nodes_context(id_of(node)));
    else
        torch.evaluate(engine, task, node, inputs, queue);
}

static bool install_hooks(const struct dl_phdr_info *library)
{
    torch.layout = release_layout(library);
    torch.next_number = (number_function *)binding_original(library, NEXT_NUMBER);
    torch.thread_id = (number_function *)binding_original(library, THREAD_ID);
    torch.evaluate = (node_evaluator *)binding_original(library, EVALUATE);
    if (!torch.layout || !torch.next_number || !torch.thread_id || !torch.evaluate ||
        !binding_change_own(library, EVALUATE, (uintptr_t)evaluate) ||
        !binding_change_own(library, NEXT_NUMBER, (uintptr_t)next_number))
        return false;
    /* Other libraries make nodes too, but only this one evaluates them. */
    binding_update_imports(library, NEXT_NUMBER);
    return true;
}

static void notice(const struct dl_phdr_info *library)
{
    if (!library_is_named(library, "libtorch_cpu.") || torch.is_loaded || !settings()->python)
        return;
    torch.is_loaded = true;
    torch.release = release_of(library);
    torch.is_unchecked = !install_hooks(library);
}

static void warn_if_unchecked(void)
{
    if (torch.is_unchecked && process_writer())
        release_warn_unchecked(torch.release);
}

/* A job that is killed should be warned too, so the first use of a CUDA device is an occasion. */
const struct source pytorch_source = {
    .notice_library = notice, .identify_devices = warn_if_unchecked, .end = warn_if_unchecked};
