/* One operation below a method, a template, a local function and a very long name. */
#include "test/support/programs/operation.h"

#include <map>
#include <string>
#include <vector>

namespace
{
inline __attribute__((always_inline)) void local_helper()
{
    operation();
    KEEP_FRAME();
}
} // namespace

namespace mesh
{
template <typename Cell> struct Grid {
    FRAME void sweep(int)
    {
        local_helper();
    }
};

template <typename Fields> FRAME void exchange(const Fields &)
{
    Grid<double>().sweep(1);
    KEEP_FRAME();
}
} // namespace mesh

int main()
{
    mesh::exchange(std::map<std::string, std::vector<std::string>>());
    return 0;
}
