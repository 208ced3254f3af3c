/*
 * OpenMP's ways of making work, as C or C++. Each scenario checks its own results, and makes a
 * number of operations that does not depend on the threads. A comment names each construct's line.
 */
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef NO_EVENTS
#define omp_fulfill_event(event) abort()
#endif

enum {
    COUNT = 8,
    LONG_LOOP = 300,
};

FRAME static void work(void)
{
    operation();
    KEEP_FRAME();
}

FRAME static void halo(void)
{
#pragma omp parallel for schedule(static, 1) // halo
    for (int i = 0; i < COUNT; i++)
        work(); // halo's call
    KEEP_FRAME();
}

FRAME static void setup(void)
{
    halo();
    KEEP_FRAME();
}

FRAME static void solve(void)
{
    for (int step = 0; step < 10; step++)
        halo();
    KEEP_FRAME();
}

static void two_callers(void)
{
    setup();
    solve();
    KEEP_FRAME();
}

static void loops(void)
{
#pragma omp parallel for schedule(dynamic) // dynamic
    for (int i = 0; i < COUNT; i++)
        work();
#pragma omp parallel for schedule(guided) // guided
    for (int i = 0; i < COUNT; i++)
        work();
#pragma omp parallel for schedule(runtime) // runtime
    for (int i = 0; i < COUNT; i++)
        work();
#pragma omp parallel for schedule(monotonic : dynamic) // monotonic
    for (int i = 0; i < COUNT; i++)
        work();
#pragma omp parallel sections // sections
    {
#pragma omp section
        work();
#pragma omp section
        work();
    }
    work();
    KEEP_FRAME();
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel for // outer
    for (int i = 0; i < 2; i++) {
        halo();
#pragma omp parallel for // inner
        for (int j = 0; j < 3; j++)
            setup();
        work();
    }
    KEEP_FRAME();
}

FRAME static void submit(int *sum, int value)
{
#pragma omp task // submit
    {
        work();
#pragma omp atomic
        *sum += value;
    }
    KEEP_FRAME();
}

/* Its tasks may run at the barrier, long after it has returned. */
FRAME static void submit_all(int *sum)
{
    for (int i = 0; i < COUNT; i++)
        submit(sum, i);
    KEEP_FRAME();
}

static void tasks(void)
{
    int sum = 0;
#pragma omp parallel // tasks
#pragma omp single
    {
        submit_all(&sum);
        submit(&sum, 100);
#pragma omp taskwait
        work();
        submit_all(&sum);
    }
    submit(&sum, 1000);
#pragma omp taskwait
    work();
    EXPECT(sum == 1100 + COUNT * (COUNT - 1));
}

static void task_data(void)
{
    struct {
        double values[50];
    } __attribute__((aligned(128))) wide = {{1, 2}};
    int order = 0;
#pragma omp parallel // task_data
#pragma omp single
    {
#pragma omp task firstprivate(wide) depend(out : order) // copied
        {
            work();
            EXPECT(wide.values[1] == 2 && order++ == 0);
        }
        wide.values[1] = 3;
#pragma omp task depend(inout : order) untied // untied
        {
            work();
#pragma omp taskyield
            work();
            EXPECT(order++ == 1);
        }
#pragma omp taskwait
        work();
    }
    EXPECT(order == 2);
}

static void task_loops(void)
{
    long sum = 0;
    int weights[2] = {1, 2};
#pragma omp parallel // task_loops
#pragma omp single
    {
#pragma omp taskloop grainsize(1) reduction(+ : sum) // long loop
        for (int i = 0; i < LONG_LOOP; i++) {
            work();
            sum += i;
        }
#pragma omp taskloop firstprivate(weights) // copying loop
        for (unsigned long long i = 0; i < (unsigned long long)sum % 10 + COUNT; i++) {
            work();
            EXPECT(weights[1] == 2 && i < COUNT);
        }
    }
    EXPECT(sum == LONG_LOOP * (LONG_LOOP - 1) / 2);
}

static void task_reductions(void)
{
    int sum = 0;
#pragma omp parallel reduction(task, + : sum) // task_reductions
#pragma omp single
    for (int i = 0; i < COUNT; i++) {
#pragma omp task in_reduction(+ : sum) // reducing
        {
            work();
            sum += i;
        }
    }
    EXPECT(sum == COUNT * (COUNT - 1) / 2);
}

static void detached(void)
{
    int values[2] = {1, 2};
#pragma omp parallel num_threads(2) // detached
#pragma omp single
    {
        omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task detach(event) // plain event
        {
            omp_fulfill_event(event);
            work();
            KEEP_FRAME();
        }
#pragma omp task detach(event) firstprivate(values) // copied event
        {
            omp_fulfill_event(event);
            work();
            EXPECT(values[1] == 2);
        }
#pragma omp taskwait
    }
    KEEP_FRAME();
}

static volatile int never;

static void conditional(void)
{
#pragma omp parallel if (never) // serial region
    {
#pragma omp task if (never) // undeferred
        setup();
        submit_all((int *)&never);
#pragma omp taskwait
        work();
    }
    work();
    KEEP_FRAME();
}

static void teams(void)
{
#pragma omp teams distribute num_teams(2) // teams
    for (int i = 0; i < 2; i++)
        halo();
    work();
    KEEP_FRAME();
}

/* With optimisation, neither this function nor its region's keeps a frame. */
FRAME static void jumps_away(void)
{
#pragma omp parallel num_threads(2) // jumps_away
    work();
}

static void tail_calls(void)
{
    jumps_away();
    KEEP_FRAME();
}

FRAME static void divide(int levels)
{
    if (levels == 0) {
        work();
    } else {
#pragma omp task // left
        divide(levels - 1);
#pragma omp task // right
        divide(levels - 1);
#pragma omp taskwait
    }
    KEEP_FRAME();
}

static void recursion(void)
{
    const char *levels = getenv("LEVELS");
#pragma omp parallel // recursion
#pragma omp single
    divide(levels ? (int)strtol(levels, NULL, 10) : 2);
    KEEP_FRAME();
}

FRAME static void chain(int length)
{
    if (length == 0)
        return;
#pragma omp task
    chain(length - 1);
#pragma omp taskwait
}

static void long_chain(void)
{
    const char *length = getenv("LENGTH");
    chain(length ? (int)strtol(length, NULL, 10) : 0);
}

static void in_child(void)
{
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        solve();
        exit(EXIT_SUCCESS);
    }
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void no_gpu(void)
{
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < COUNT; i++)
        sum += i;
    EXPECT(sum == COUNT * (COUNT - 1) / 2);
}

int main(int count, char **words)
{
    static const struct scenario scenarios[] = {
        SCENARIO(two_callers), SCENARIO(loops),      SCENARIO(nested),          SCENARIO(tasks),
        SCENARIO(task_data),   SCENARIO(task_loops), SCENARIO(task_reductions), SCENARIO(detached),
        SCENARIO(conditional), SCENARIO(teams),      SCENARIO(tail_calls),      SCENARIO(recursion),
        SCENARIO(no_gpu),      SCENARIO(long_chain), SCENARIO(in_child),        {NULL, NULL}};
    for (int i = 1; i < count; i++)
        find_scenario(scenarios, words[i])->run();
    return 0;
}
