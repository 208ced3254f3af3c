/* A gauge that several threads change at once, and watches that begin meanwhile. */
#include "test/unit/suites.h"

#include "cct/write/watch.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 3,
    /* A thread holds memory in one of its rows at a time. */
    OWN_ROWS = 2,
    LARGEST = 1000,
    WATCHES = 40,
};

static struct cct_live_gauge *gauge;
static struct cct_row *rows[THREADS][OWN_ROWS];
static struct cct_row_metrics metrics;
static struct cct_watches watches;
static _Atomic bool stop;
static _Atomic int64_t rounds;

static void make_rows(void)
{
    struct cct_writer *writer = scratch_writer();
    gauge = &writer->gauges[CCT_DEVICE_MEMORY];
    for (int i = 0; i < THREADS * OWN_ROWS; i++)
        rows[i / OWN_ROWS][i % OWN_ROWS] = cct_writer_row(writer, CCT_ALLOC, 1, 0, 0);
    metrics =
        (struct cct_row_metrics){.gauge = gauge->stored,
                                 .count = 2,
                                 .at = {{CCT_M_LIVE_BYTES, CCT_SLOT_LEVEL, CCT_SUM},
                                        {CCT_M_PEAK_BYTES, CCT_SLOT_PEAK_SHARE, CCT_PEAK_SHARE}}};
}

static void pass_on(const struct cct_row *row)
{
    cct_watches_update(&watches, row, CCT_BY_MEMORY, 0);
}

/* What it holds drifts upwards, so that there are new peaks to the end. */
static void *churn(void *own_rows)
{
    struct cct_row **own = own_rows;
    uint64_t seed = (uint64_t)(own - rows[0]) << 32U;
    for (int64_t floor = 0; !stop; floor += LARGEST / 10, rounds++) {
        uint32_t which = random_below(&seed, OWN_ROWS);
        int64_t bytes = floor + 1 + random_below(&seed, LARGEST);
        cct_row_hold(own[which], gauge, bytes, pass_on);
        if (random_below(&seed, 4) == 0) {
            cct_row_move(own[which], own[!which], gauge, bytes, pass_on);
            which = !which;
        }
        cct_row_hold(own[which], gauge, -bytes, pass_on);
    }
    cct_row_hold(own[0], gauge, 1, pass_on);
    return NULL;
}

static void start_threads(pthread_t threads[THREADS])
{
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, rows[i]);
}

static int64_t value_of(const struct cct_row *row, uint32_t metric)
{
    int64_t value = 0;
    cct_row_combine(&metrics, row, metric, CCT_SUM, &value);
    return value;
}

static int64_t shares_of(int thread)
{
    return value_of(rows[thread][0], CCT_M_PEAK_BYTES) +
           value_of(rows[thread][1], CCT_M_PEAK_BYTES);
}

static int64_t all_shares(void)
{
    int64_t sum = 0;
    for (int i = 0; i < THREADS; i++)
        sum += shares_of(i);
    return sum;
}

static struct cct_watches *open_watches(enum cct_author author)
{
    return author == CCT_BY_MEMORY ? &watches : NULL;
}

static struct cct_watch *watch_thread(int thread, uint32_t metric)
{
    struct cct_watch *watch =
        cct_watch_create(open_watches, metric, cct_builtin_metrics[metric].combine);
    for (int i = 0; i < OWN_ROWS; i++)
        cct_watch_add_row(watch, rows[thread][i], &metrics);
    return watch;
}

static int64_t read_watch(const struct cct_watch *watch)
{
    int64_t value;
    ck_assert(cct_watch_read(watch, &value));
    return value;
}

START_TEST(shares_add_up_to_the_peak_and_watches_to_their_rows)
{
    pthread_t threads[THREADS];
    struct cct_watch *levels[WATCHES];
    struct cct_watch *peaks[WATCHES];
    make_rows();
    start_threads(threads);
    for (int i = 0; i < WATCHES; i++) {
        for (int64_t until = rounds + 100; rounds < until;)
            usleep(1);
        levels[i] = watch_thread(i % THREADS, CCT_M_LIVE_BYTES);
        peaks[i] = watch_thread(i % THREADS, CCT_M_PEAK_BYTES);
    }
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(gauge->stored->level, THREADS);
    ck_assert_int_eq(all_shares(), gauge->stored->peak);
    for (int i = 0; i < WATCHES; i++) {
        ck_assert_int_eq(read_watch(levels[i]), 1);
        ck_assert_int_eq(read_watch(peaks[i]), shares_of(i % THREADS));
    }
}
END_TEST

/* A stopped process leaves the file as a killed one does, and can be stopped again. */
START_TEST(shares_are_of_one_moment_wherever_the_process_stops)
{
    make_rows();
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        start_threads((pthread_t[THREADS]){0});
        pause();
        _exit(1);
    }
    int wrong = 0;
    int stops = 0;
    for (int64_t peak = 0; stops < 200 && waitpid(child, NULL, WNOHANG) == 0;) {
        usleep(100);
        kill(child, SIGSTOP);
        waitpid(child, NULL, WUNTRACED);
        stops += gauge->stored->peak > 0;
        wrong += gauge->stored->peak < peak;
        peak = gauge->stored->peak;
        wrong += all_shares() < peak || gauge->stored->level > peak;
        for (int i = 0; i < THREADS; i++)
            wrong +=
                value_of(rows[i][0], CCT_M_PEAK_BYTES) && value_of(rows[i][1], CCT_M_PEAK_BYTES);
        kill(child, SIGCONT);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    ck_assert_int_eq(stops, 200);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void add_gauge_tests(TCase *tests)
{
    tcase_add_test(tests, shares_add_up_to_the_peak_and_watches_to_their_rows);
    tcase_add_test(tests, shares_are_of_one_moment_wherever_the_process_stops);
}
