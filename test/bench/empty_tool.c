/* An OMPT tool that does nothing at the events that gpucct asks for. */
#include <omp-tools.h>
#include <stddef.h>

static void do_nothing(void)
{
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    static const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin, ompt_callback_parallel_end, ompt_callback_implicit_task,
        ompt_callback_task_create, ompt_callback_task_schedule};
    (void)device, (void)data;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        ((ompt_set_callback_t)lookup("ompt_set_callback"))(events[i], do_nothing);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t result = {initialize, finalize, {0}};
    (void)version, (void)runtime;
    return &result;
}
