/* Leaves out what a kernel's source, or an older profile, did not record. */
#include "lib/export/common/kernel_json.h"

#include "lib/analysis/run/kernel_times.h"
#include "lib/analysis/run/kernels.h"
#include "lib/export/common/json.h"

static json_t *extent_of(const uint32_t extent[3], bool may_be_empty)
{
    return extent[0] || may_be_empty ? json_pack("[III]", (json_int_t)extent[0],
                                                 (json_int_t)extent[1], (json_int_t)extent[2])
                                     : NULL;
}

json_t *json_of_configuration(const struct run_configuration *launch)
{
    const struct cct_shape *shape = &launch->shape;
    bool timed = launch->timed > 0;
    bool is_opencl = cct_shape_is_opencl(shape);
    return json_pack("{so* so* so* so* so* sI so* so* so* so*}", "module",
                     json_integer_if(launch->module_id != NO_MODULE_ID, launch->module_id),
                     is_opencl ? "global" : "grid", extent_of(shape->grid, is_opencl),
                     is_opencl ? "local" : "block", extent_of(shape->block, false), "registers",
                     json_integer_if(shape->registers, shape->registers), "shared_bytes",
                     json_integer_if(shape->registers, shape->shared_bytes), "launches",
                     (json_int_t)launch->launches, "kernel_ns", json_integer_if(timed, launch->ns),
                     "min_ns", json_integer_if(timed, launch->min_ns), "mean_ns",
                     json_integer_if(timed, timed ? launch->ns / launch->timed : 0), "max_ns",
                     json_integer_if(timed, launch->max_ns));
}

static json_t *json_of_times(const struct run *run, const char *kernel)
{
    struct kernel_times times = kernel_times_of(run, kernel);
    const struct launch_times *steady = &times.steady;
    if (times.all.launches == 0)
        return json_object();
    json_t *object =
        json_pack("{sI sI sI sI}", "median_ns", (json_int_t)times.all.median_ns, "p99_ns",
                  (json_int_t)times.all.p99_ns, "first_launches", (json_int_t)times.first_launches,
                  "first_launch_ns", (json_int_t)times.first_ns);
    if (times.slow_first_launches == 0)
        return object;
    return json_with_members(
        object, json_pack("{s{sI sI} s{sI sI sI sI sI}}", "slow_first", "launches",
                          (json_int_t)times.slow_first_launches, "kernel_ns",
                          (json_int_t)times.slow_first_ns, "steady", "launches",
                          (json_int_t)steady->launches, "kernel_ns", (json_int_t)steady->ns,
                          "median_ns", (json_int_t)steady->median_ns, "p99_ns",
                          (json_int_t)steady->p99_ns, "max_ns", (json_int_t)steady->max_ns));
}

json_t *json_of_kernel(const struct run *run, const char *kernel)
{
    struct kernel_details details = kernels_find(run, kernel);
    json_t *configurations = json_array();
    json_t *functions = json_array();
    for (uint32_t i = 0; i < details.configuration_count; i++)
        json_array_append_new(configurations, json_of_configuration(&details.configurations[i]));
    for (uint32_t i = 0; i < details.function_count; i++) {
        const struct run_function *function = &details.functions[i];
        json_array_append_new(functions, json_pack("{sI sI sI sI}", "id", (json_int_t)function->id,
                                                   "context", (json_int_t)function->context_id,
                                                   "module", (json_int_t)function->module_id,
                                                   "index", (json_int_t)function->index));
    }
    return json_with_members(
        json_of_times(run, kernel),
        json_pack("{so so}", "configurations", configurations, "functions", functions));
}
