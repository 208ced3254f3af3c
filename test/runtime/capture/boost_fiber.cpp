// A fiber of Boost.Context waits three times, and once more with a return address damaged.
#include <boost/context/fiber.hpp>

#include "test/support/programs/operation.h"

#include <cstdint>

static volatile int kept;

__attribute__((noinline)) static void task(bool is_damaged)
{
    auto *return_address = static_cast<volatile std::uintptr_t *>(__builtin_frame_address(0)) + 1;
    std::uintptr_t right = *return_address;
    *return_address = is_damaged ? 0 : right;
    operation();
    *return_address = right;
}

int main()
{
    operation();
    boost::context::fiber fiber{[](boost::context::fiber &&back) {
        for (; kept < 4; kept = kept + 1) {
            task(kept == 3);
            back = std::move(back).resume();
        }
        return std::move(back);
    }};
    while (fiber)
        fiber = std::move(fiber).resume();
}
