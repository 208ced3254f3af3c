/* Joining records to calls by id. */
#include "test/unit/suites.h"

#include "lib/runtime/events/correlation.h"

#include <stdalign.h>

#define LAP (1U << CORRELATION_BITS)

static struct correlation table;
static alignas(16) struct row_ref first;
static alignas(16) struct row_ref second;

static void expect(uint32_t id, bool has_time, enum correlation_outcome outcome,
                   const struct row_ref *row)
{
    struct correlated_call found;
    ck_assert_int_eq(correlation_claim(&table, id, has_time, &found), outcome);
    ck_assert_ptr_eq(found.row, row);
    ck_assert_uint_eq(found.start_ns, row ? id : 0);
}

START_TEST(a_call_is_timed_once_and_never_retired)
{
    expect(9, true, CORRELATION_UNKNOWN, NULL);
    correlation_publish(&table, 9, &first, RECORDS_TIME_THE_CALL, 9);
    expect(9, false, CORRELATION_AGAIN, &first);
    expect(9, true, CORRELATION_FIRST, &first);
    expect(9, true, CORRELATION_AGAIN, &first);
    correlation_publish(&table, 10, &second, RECORDS_ARE_OPERATIONS, 10);
    expect(10, true, CORRELATION_EXPANDS, &second);
    expect(10, true, CORRELATION_EXPANDS, &second);
    correlation_publish(&table, 11, &second, RECORDS_TIME_ITS_PARTS, 11);
    expect(11, true, CORRELATION_PART, &second);
}
END_TEST

START_TEST(a_record_is_never_given_to_another_call)
{
    const uint32_t ids[] = {5, UINT32_MAX - 5};
    uint32_t id = ids[_i];
    correlation_publish(&table, id, &first, RECORDS_TIME_THE_CALL, id);
    expect(id + LAP, true, CORRELATION_UNKNOWN, NULL);
    correlation_publish(&table, id + LAP, &second, RECORDS_TIME_THE_CALL, id + LAP);
    expect(id, true, CORRELATION_FORGOTTEN, NULL);
    expect(id + LAP, true, CORRELATION_FIRST, &second);
}
END_TEST

void add_correlation_tests(TCase *tests)
{
    tcase_add_test(tests, a_call_is_timed_once_and_never_retired);
    tcase_add_loop_test(tests, a_record_is_never_given_to_another_call, 0, 2);
}
