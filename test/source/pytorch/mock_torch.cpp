/*
 * A libtorch_cpu with the names that gpucct looks for. MINOR is its release, or 0 if it does not
 * say, and INTRUSIVE chooses the later layout of a node. It tests the hooks, and proves nothing
 * about PyTorch: real_pytorch.py does that.
 */
#include "test/source/pytorch/mock_torch.h"

#include <atomic>
#include <memory>

namespace c10
{
namespace detail
{
template <class T> struct intrusive_target_default_null_type;
}
template <class T, class = detail::intrusive_target_default_null_type<T>> class intrusive_ptr;
} // namespace c10

namespace at
{
namespace sequence_number
{
uint64_t get_and_increment()
{
    static thread_local uint64_t next;
    return next++;
}
} // namespace sequence_number

struct RecordFunction {
    static uint64_t currentThreadId();
};

uint64_t RecordFunction::currentThreadId()
{
    static std::atomic<uint64_t> threads;
    static thread_local uint64_t id = ++threads;
    return id;
}
} // namespace at

namespace torch::autograd
{
struct GraphTask;
struct InputBuffer {
};
struct ReadyQueue;

struct Node {
    void *base[INTRUSIVE ? 2 : 3];
    uint64_t sequence_nr;
    uint64_t topology[2];
    uint64_t thread_id;
    void (*backward)();
};

using NodePointer = std::conditional_t<INTRUSIVE, c10::intrusive_ptr<Node>, std::shared_ptr<Node>>;

struct Engine {
    void evaluate_function(std::shared_ptr<GraphTask> &, Node *, InputBuffer &,
                           const std::shared_ptr<ReadyQueue> &);
    void thread_on_exception(const std::shared_ptr<GraphTask> &, const NodePointer &,
                             std::exception &);
};

void Engine::evaluate_function(std::shared_ptr<GraphTask> &, Node *node, InputBuffer &,
                               const std::shared_ptr<ReadyQueue> &)
{
    node->backward();
}

void Engine::thread_on_exception(const std::shared_ptr<GraphTask> &, const NodePointer &,
                                 std::exception &)
{
}
} // namespace torch::autograd

using namespace torch::autograd;

#if MINOR
extern "C" uint64_t aoti_torch_abi_version()
{
    return UINT64_C(2) << 56 | uint64_t{MINOR} << 48 | UINT64_C(1) << 40;
}
#endif

mock_node *make_numbered_node(void (*backward)(), uint64_t sequence_nr)
{
    return reinterpret_cast<mock_node *>(
        new Node{{}, sequence_nr, {}, at::RecordFunction::currentThreadId(), backward});
}

mock_node *make_node(void (*backward)())
{
    return make_numbered_node(backward, at::sequence_number::get_and_increment());
}

void run_node(mock_node *node)
{
    std::shared_ptr<GraphTask> task;
    InputBuffer inputs;
    Engine().evaluate_function(task, reinterpret_cast<Node *>(node), inputs, nullptr);
}
