/* A user's OMPT tool, which counts regions with the word that the runtime keeps for each. */
#include <omp-tools.h>
#include <stdio.h>

static _Atomic int regions;

static void begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region)
{
    (void)task, (void)frame;
    region->value = 1;
}

static void end(const ompt_data_t *region)
{
    regions += region->value == 1;
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    set(ompt_callback_parallel_begin, (ompt_callback_t)begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)end);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
    printf("%d regions\n", regions);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t result = {initialize, finalize, {0}};
    (void)version, (void)runtime;
    return &result;
}
