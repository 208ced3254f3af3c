/* Runs the NVTX scenario that its first argument names, as many times as the second says. */
extern "C" {
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

int push_from_plugin(void);
}

#include <nvtx3/nvtx3.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define STEP __attribute__((noinline, optimize("no-optimize-sibling-calls")))

static int repeats;

static void expect(long found, long wanted)
{
    if (found != wanted) {
        std::fprintf(stderr, "got %ld, not %ld\n", found, wanted);
        std::exit(1);
    }
}

template <typename Text> static const nvtxEventAttributes_t *event(Text text)
{
    static thread_local nvtxEventAttributes_t attributes;
    attributes = *nvtx3::event_attributes{nvtx3::message{text}}.get();
    return &attributes;
}

static nvtxDomainHandle_t io()
{
    return nvtxDomainCreateA("io");
}

STEP void innermost()
{
    operation();
}

STEP void domains()
{
    expect(nvtxRangePushA("step"), 0);
    expect(nvtxDomainRangePushEx(io(), event("write")), 0);
    expect(nvtxDomainRangePushEx(nullptr, event("inner")), 1);
    innermost();
    expect(nvtxRangePop(), 1);
    expect(nvtxRangePop(), 0);
    operation();
    expect(nvtxDomainRangePop(io()), 0);
    operation();
}

STEP void threads()
{
    nvtxRangePushA("pushed");
    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxDomainRangeStartEx(io(), event("second"));
    operation();
    std::thread([=] {
        expect(nvtxRangePushA("worker"), 0);
        operation();
        nvtxRangeEnd(first);
        operation();
    }).join();
    operation();
    nvtxDomainRangeEnd(io(), second);
    operation();
}

static void inside(const char *name)
{
    nvtxRangePushA(name);
    operation();
    nvtxRangePop();
}

STEP void names()
{
    inside(nullptr);
    inside("a;b\n\xff");
    std::string long_name;
    for (int i = 0; i < 5000; i++)
        long_name += "é";
    inside(long_name.c_str());

    char text[16] = "registered";
    nvtxStringHandle_t registered = nvtxDomainRegisterStringA(nullptr, text);
    nvtxDomainHandle_t wide = nvtxDomainCreateW(L"Ω");
    std::strcpy(text, "reused");
    nvtxRangeStartW(L"Größe ∆");
    nvtxRangePushEx(event(registered));
    nvtxDomainRangePushEx(wide, event(nvtxDomainRegisterStringW(wide, L"wide")));
    nvtxRangePushA(text);
    std::strcpy(text, "overwritten");
    operation();
}

struct solver {
    static constexpr const char *name = "solver";
};

STEP void wrappers()
{
    NVTX3_FUNC_RANGE();
    {
        nvtx3::unique_range_in<solver> started{"unique"};
        nvtx3::scoped_range_in<solver> pushed{L"scoped", nvtx3::rgb{1, 2, 3}};
        operation();
    }
    operation();
}

STEP void plugin()
{
    nvtxDomainRangePushEx(io(), event("outer"));
    expect(push_from_plugin(), 1);
    operation();
    nvtxDomainRangePop(io());
    operation();
}

STEP void forked()
{
    nvtxRangeStartA("started");
    nvtxRangePushA("pushed");
    operation();
    pid_t child = fork();
    if (child == 0) {
        inside("child");
        _exit(0);
    }
    waitpid(child, nullptr, 0);
}

STEP void marks()
{
    nvtxRangePushA("step");
    for (volatile int i = 0; i < 3; i = i + 1)
        nvtxMarkA("tick");
    nvtxRangePop();
    nvtxMarkW(L"wide");
    nvtxDomainMarkEx(io(), event("flushed"));
}

STEP void extra()
{
    expect(nvtxRangePop(), -1);
    expect(nvtxRangePushA("after"), 0);
    expect(nvtxDomainRangePop(io()), -1);
    nvtxRangeId_t id = nvtxRangeStartA("ended twice");
    nvtxRangeEnd(id);
    nvtxRangeEnd(id);
    operation();
    nvtxRangeEnd(12345);
}

STEP void unclosed_pushes()
{
    for (int i = 0; i < repeats; i++)
        expect(nvtxRangePushA("leak"), i);
    operation();
    for (int i = repeats - 1; i > 0; i--)
        expect(nvtxRangePop(), i);
    operation();
}

STEP void unclosed_starts()
{
    for (int i = 0; i < repeats; i++)
        nvtxRangeStartA("leak");
    operation();
}

STEP void new_names()
{
    for (int i = 0; i < repeats; i++) {
        nvtxRangePushA(("step " + std::to_string(i)).c_str());
        inside("solve");
        nvtxRangePop();
    }
}

STEP void new_marks()
{
    for (int i = 0; i < repeats; i++)
        nvtxMarkA(("line " + std::to_string(i)).c_str());
    nvtxDomainRangePushEx(io(), event("write"));
    operation();
}

STEP void new_strings()
{
    nvtxStringHandle_t last = nullptr;
    for (int i = 0; i < repeats; i++)
        last = nvtxDomainRegisterStringA(nullptr, std::to_string(i).c_str());
    nvtxRangePushEx(event(last));
    operation();
}

STEP void new_nestings()
{
    for (int i = 0; i < repeats; i++) {
        nvtxRangePushA(std::to_string(i / 1000).c_str());
        inside(std::to_string(i % 1000).c_str());
        nvtxRangePop();
    }
}

int main(int argc, char **argv)
{
    const scenario scenarios[] = {
        SCENARIO(domains),
        SCENARIO(threads),
        SCENARIO(names),
        SCENARIO(wrappers),
        SCENARIO(plugin),
        SCENARIO(marks),
        SCENARIO(extra),
        SCENARIO(unclosed_pushes),
        SCENARIO(unclosed_starts),
        SCENARIO(new_names),
        SCENARIO(new_strings),
        SCENARIO(new_nestings),
        SCENARIO(new_marks),
        {"fork", forked},
        {"idle", [] { expect(nvtxRangePushA("alone"), 0); }},
        {},
    };
    repeats = argc > 2 ? std::atoi(argv[2]) : 0;
    find_scenario(scenarios, argv[1])->run();
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%ld\n", usage.ru_maxrss);
    return 0;
}
