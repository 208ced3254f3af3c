/*
 * Uses a real Kokkos that has only its serial back end. The stand-in plays the device: a loop's
 * body launches the kernel that the CUDA back end would, and Views are allocated and copied by the
 * driver.
 */
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <cuda.h>

#include <cstdio>
#include <map>
#include <string>

namespace Tools = Kokkos::Tools::Experimental;
using Vector = Kokkos::View<char *, Kokkos::HostSpace>;

static bool has_device;
static CUstream stream;

static void launch(const std::string &symbol)
{
    static std::map<std::string, CUfunction> kernels;
    if (!has_device)
        return;
    if (!kernels[symbol]) {
        CUmodule module;
        cuModuleLoadData(&module, (".version 7.0\n.visible .entry " + symbol + "()\n{}\n").c_str());
        cuModuleGetFunction(&kernels[symbol], module, symbol.c_str());
    }
    cuLaunchKernel(kernels[symbol], 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr); // launch
}

/* As the CUDA back end's would be, they are in Kokkos's namespace. */
namespace Kokkos
{
void *HostSpace::impl_allocate(const char *label, size_t size, size_t logical_size,
                               Tools::SpaceHandle space) const
{
    void *address = has_device ? nullptr : aligned_alloc(64, (size + 63) / 64 * 64);
    if (has_device)
        cuMemAlloc(reinterpret_cast<CUdeviceptr *>(&address), size);
    Profiling::allocateData(space, label, address, logical_size);
    return address;
}

void HostSpace::impl_deallocate(const char *, void *address, size_t, size_t,
                                Tools::SpaceHandle) const
{
    has_device ? void(cuMemFree(CUdeviceptr(address))) : free(address);
}

void Impl::hostspace_parallel_deepcopy(void *to, const void *from, ptrdiff_t bytes)
{
    if (has_device)
        cuMemcpyAsync(CUdeviceptr(to), CUdeviceptr(from), bytes, stream);
}
} // namespace Kokkos

namespace app
{
struct Tag {
};

struct Scale {
    void operator()(int) const
    {
        launch("_ZN6Kokkos4Impl6launchIN3app5ScaleEEEvT_");
    }
    void operator()(Tag, int i) const
    {
        (*this)(i);
    }
    void operator()(int i, int &, bool = false) const
    {
        (*this)(i);
    }
    using value_type = int;
};
} // namespace app

static void loop(const std::string &label)
{
    Kokkos::parallel_for(label, 1, app::Scale()); // loop
}

static Vector make(const std::string &label, size_t size)
{
    return Vector(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), size); // make
}

static void kernels()
{
    int sum;
    Kokkos::Profiling::pushRegion("solve");
    for (int i = 0; i < 3; i++)
        loop("axpy");
    Kokkos::parallel_reduce("dot", 1, app::Scale(), sum); // dot
    Kokkos::parallel_scan("offsets", 1, app::Scale());
    Kokkos::Profiling::popRegion();
    Kokkos::Profiling::ProfilingSection section("output");
    for (int i = 0; i < 2; i++) {
        section.start();
        launch("plain");
        section.stop();
    }
    Kokkos::parallel_for(1, app::Scale());
    Kokkos::parallel_for(Kokkos::RangePolicy<app::Tag>(0, 1), app::Scale());
    Kokkos::parallel_for("on the host", 2, [](int) { launch("own"); });
}

static void views()
{
    const char *labels[] = {"x", "y"};
    Vector vectors[2];
    for (int i = 0; i < 2; i++)
        vectors[i] = make(labels[i], 1000);
    Kokkos::deep_copy(vectors[1], vectors[0]); // copy
    for (int i = 0; i < 3; i++)
        make("temporary", 3000);
    new Vector(make("leaked", 500));
}

static void graph()
{
    CUgraph captured;
    CUgraphExec instance;
    Vector from = make("from", 8), to = make("to", 8);
    cuStreamCreate(&stream, 0);
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    loop("captured");
    Kokkos::deep_copy(to, from);
    cuStreamEndCapture(stream, &captured);
    cuGraphInstantiate(&instance, captured, 0);
    for (int i = 0; i < 2; i++)
        cuGraphLaunch(instance, stream);
}

/* The first argument says what to do, and "host" anywhere leaves the driver alone. */
int main(int count, char **arguments)
{
    std::string what = arguments[1];
    CUcontext context;
    has_device = what != "host";
    if (has_device) {
        cuInit(0);
        cuDevicePrimaryCtxRetain(&context, 0);
        cuCtxSetCurrent(context);
    }
    if (what == "own callback")
        Tools::set_push_region_callback([](const char *name) { printf("own %s\n", name); });
    Kokkos::InitArguments settings;
    settings.tool_lib = what == "own library" ? arguments[2] : "";
    what == "own library" ? Kokkos::initialize(settings) : Kokkos::initialize(count, arguments);
    if (what == "labels") {
        for (int i = 2; i < count; i++)
            loop(arguments[i]);
    } else if (what == "steps") {
        for (int i = 0; i < atoi(arguments[2]); i++) {
            loop("step " + std::to_string(i) + ", level " + std::to_string(i % 2));
            make("work " + std::to_string(i), 8);
        }
    } else if (what == "graph") {
        graph();
    } else {
        kernels();
        views();
    }
    Kokkos::finalize();
    printf("done%s\n", getenv("KOKKOS_PROFILE_LIBRARY") || getenv("KOKKOS_TOOLS_LIBS")
                           ? " with a variable"
                           : "");
}
