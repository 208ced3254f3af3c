/* Each rule of advice at the thresholds that doc/advice.md gives, and just short of them. */
#include "test/unit/suites.h"

#include "lib/analysis/views/advice.h"
#include "test/analysis/made_run.h"

#define MIB (1 << 20)
#define COPIES(path, number, size)                                                                 \
    {                                                                                              \
        path, .kind = CCT_COPY_H2D, .count = (number), .bytes = (size)                             \
    }
#define PAGEABLE(number, size)                                                                     \
    {                                                                                              \
        "main@1", .kind = CCT_COPY_H2D, .count = (number), .bytes = (size), .traits = CCT_PAGEABLE \
    }
#define LAUNCHES(number, ns, flags)                                                                \
    {                                                                                              \
        "main@1", "k", (number), .device_ns = (ns), .traits = (flags)                              \
    }
#define WAITS(number)                                                                              \
    {                                                                                              \
        "main@2", .kind = CCT_SYNC, .count = (number), .follows_launch = true                      \
    }
#define ALLOCS(number, live)                                                                       \
    {                                                                                              \
        "main@1", .kind = CCT_ALLOC, .count = (number), .bytes = 8, .live_bytes = (live)           \
    }

static const struct {
    /* "" for no finding. */
    const char *rule;
    struct work work[3];
} cases[] = {
    {"tiny_copies", {COPIES("main@1", 100, 4096)}},
    {"", {COPIES("main@1", 99, 4096)}},
    {"", {COPIES("main@1", 100, 4097)}},
    {"pageable_copies", {PAGEABLE(4, MIB)}},
    {"", {PAGEABLE(3, 2 * MIB)}},
    {"", {PAGEABLE(4, MIB - 1)}},
    {"", {COPIES("main@1", 4, MIB)}},
    {"tiny_kernels", {LAUNCHES(500, 10000, CCT_CHAINED)}},
    {"", {LAUNCHES(499, 10000, CCT_CHAINED)}},
    {"", {LAUNCHES(500, 10001, CCT_CHAINED)}},
    {"", {LAUNCHES(500, 10000, 0)}},
    {"wait_after_launch", {LAUNCHES(100, 1000000, 0), WAITS(100)}},
    {"", {LAUNCHES(99, 1000000, 0), WAITS(99)}},
    {"", {LAUNCHES(100, 1000001, 0), WAITS(100)}},
    {"leak", {ALLOCS(1, 8)}},
    {"", {ALLOCS(1, 0)}},
};

static struct advice advise(const struct tree *tree, uint32_t findings)
{
    struct advice advice;
    struct cct_error error;
    ck_assert(advice_build(&advice, (struct run *)tree->run, tree, &error));
    ck_assert_uint_eq(advice.count - 1, findings);
    return advice;
}

START_TEST(a_rule_begins_at_its_thresholds)
{
    struct tree tree = made_tree(cases[_i].work, FINISHED);
    struct advice advice = advise(&tree, cases[_i].rule[0] ? 1 : 0);
    ck_assert_str_eq(advice.count > 1 ? advice.at[1].rule : "", cases[_i].rule);
}
END_TEST

START_TEST(what_a_killed_process_holds_is_no_leak)
{
    struct tree tree = made_tree((const struct work[]){ALLOCS(1, 8), {0}}, KILLED);
    ck_assert_int_eq(run_total(tree.run, CCT_M_LIVE_BYTES), 8);
    advise(&tree, 0);
}
END_TEST

/* As the symbols of PyTorch's, JAX's and CuPy's wheels have them. */
static const char *const caching_paths[] = {
    "main@1 c10::cuda::CUDACachingAllocator::Native::DeviceCachingAllocator::malloc",
    "main@1 at::cuda::getCurrentCUDABlasHandle cublasCreate_v2",
    "main@1 stream_executor::gpu::CudnnSupport::Init cudnnCreate",
    "main@1 libc10_cuda.so!?64",
    "main@1 tsl::BFCAllocator::Extend tsl::DeviceMemAllocator::Alloc",
    "main@1 __pyx_f_4cupy_4cuda_6memory_22SingleDeviceMemoryPool_malloc"};

START_TEST(a_caching_allocators_pool_is_no_leak_and_hides_none)
{
    struct tree tree =
        MADE_TREE({caching_paths[_i], .kind = CCT_ALLOC, .count = 1, .bytes = 64, .live_bytes = 64},
                  {"main@2", .kind = CCT_ALLOC, .count = 1, .bytes = 8, .live_bytes = 8});
    ck_assert_int_eq(advise(&tree, 1).at[1].bytes, 8);
}
END_TEST

START_TEST(a_line_adds_up_its_suspect_paths_and_shows_the_costliest)
{
    struct tree tree = MADE_TREE(COPIES("main@1 put@9", 40, 8), COPIES("main@2 put@9", 60, 8),
                                 COPIES("main@3 put@9", 50, MIB), COPIES("main@4 put@8", 99, 8));
    struct finding finding = advise(&tree, 1).at[1];
    ck_assert_uint_eq(finding.paths, 2);
    ck_assert_int_eq(finding.ns, 100 * HOST_NS_PER_CALL);
    ck_assert_str_eq(finding.evidence, "100 copies of 8 B on average");
    ck_assert_str_eq(path_text(&tree, finding.node),
                     "main (a.c:2);put (a.c:9);cudaMemcpy;<gpu copyin>");
}
END_TEST

START_TEST(findings_come_by_falling_time_at_stake)
{
    struct tree tree =
        MADE_TREE(COPIES("main@5", 100, 8), LAUNCHES(500, 1, CCT_CHAINED), ALLOCS(1, 8));
    struct advice advice = advise(&tree, 3);
    ck_assert_str_eq(advice.at[1].rule, "tiny_kernels");
    ck_assert_str_eq(advice.at[2].rule, "tiny_copies");
    ck_assert_str_eq(advice.at[3].rule, "leak");
}
END_TEST

void add_advice_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_rule_begins_at_its_thresholds, 0, sizeof cases / sizeof *cases);
    tcase_add_test(tests, what_a_killed_process_holds_is_no_leak);
    tcase_add_loop_test(tests, a_caching_allocators_pool_is_no_leak_and_hides_none, 0,
                        sizeof caching_paths / sizeof *caching_paths);
    tcase_add_test(tests, a_line_adds_up_its_suspect_paths_and_shows_the_costliest);
    tcase_add_test(tests, findings_come_by_falling_time_at_stake);
}
