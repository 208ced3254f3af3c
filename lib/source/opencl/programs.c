/* The calls that compile, link or load a program. One that fails has taken its time all the same.
 */
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/source/opencl/command.h"
#include "lib/source/opencl/extensions.h"

enum {
    /* The hooks are shared with other sources, and a program may make new functions without end. */
    MAX_NOTIFY_FUNCTIONS = 16
};

typedef void notify_function(cl_program program, void *data);

/* The thread's call, while it compiles. */
static _Thread_local struct command *compiling;

static void begin_compiling(struct command *call)
{
    host_span_begin(SPAN_COMPILE, cct_now_ns());
    call->start_ns = cct_now_ns();
    compiling = call;
}

static void end_compiling(struct command *call)
{
    if (call->end_ns)
        return;
    call->end_ns = cct_now_ns();
    compiling = NULL;
    host_span_end(SPAN_COMPILE, cct_now_ns());
}

static bool end_at_notice(const struct hooked_call *unused)
{
    (void)unused;
    if (compiling)
        end_compiling(compiling);
    return false;
}

/* Most drivers notify the program inside its call, and what it does then is no compiling. */
static notify_function *watched(notify_function *notify)
{
    static notify_function *_Atomic known[MAX_NOTIFY_FUNCTIONS];
    for (int i = 0; notify && i < MAX_NOTIFY_FUNCTIONS; i++) {
        notify_function *seen = NULL;
        if (atomic_compare_exchange_strong(&known[i], &seen, notify) || seen == notify)
            return (notify_function *)entry_hook_around((uintptr_t)notify, "pfn_notify",
                                                        end_at_notice);
    }
    return notify;
}

static cl_int record(struct command *call, cl_int status, cl_uint count,
                     const cl_device_id *devices)
{
    end_compiling(call);
    /* Only then are they known to be devices. */
    if (status == CL_SUCCESS && count > 0)
        call->device = opencl_device_among(count, devices);
    return command_end(call, status, CCT_COMPILE, 0);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, notify_function *notify, void *data)
{
    BEGIN_CALL(clBuildProgram, opencl_device_of_program(program));
    begin_compiling(&call);
    cl_int status = opencl.clBuildProgram(program, count, devices, options, watched(notify), data);
    return record(&call, status, count, devices);
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **header_names, notify_function *notify, void *data)
{
    BEGIN_CALL(clCompileProgram, opencl_device_of_program(program));
    begin_compiling(&call);
    cl_int status = opencl.clCompileProgram(program, count, devices, options, header_count, headers,
                                            header_names, watched(notify), data);
    return record(&call, status, count, devices);
}

static cl_program link_parts(cl_context context, cl_uint count, const cl_device_id *devices,
                             const char *options, cl_uint part_count, const cl_program *parts,
                             notify_function *notify, void *data, cl_int *program_status)
{
    BEGIN_CALL(clLinkProgram, opencl_device_of_context(context));
    begin_compiling(&call);
    cl_int status;
    cl_program program = opencl.clLinkProgram(context, count, devices, options, part_count, parts,
                                              watched(notify), data, &status);
    pass_status(record(&call, status, count, devices), program_status);
    return program;
}

static cl_program load_binaries(cl_context context, cl_uint count, const cl_device_id *devices,
                                const size_t *sizes, const unsigned char **binaries,
                                cl_int *binary_statuses, cl_int *program_status)
{
    BEGIN_CALL(clCreateProgramWithBinary, opencl_device_of_context(context));
    begin_compiling(&call);
    cl_int status;
    cl_program program = opencl.clCreateProgramWithBinary(context, count, devices, sizes, binaries,
                                                          binary_statuses, &status);
    pass_status(record(&call, status, count, devices), program_status);
    return program;
}

static cl_program load_il(cl_context context, const void *il, size_t size, cl_int *program_status)
{
    BEGIN_CALL(clCreateProgramWithIL, opencl_device_of_context(context));
    begin_compiling(&call);
    cl_int status;
    cl_program program = opencl.clCreateProgramWithIL(context, il, size, &status);
    pass_status(record(&call, status, 0, NULL), program_status);
    return program;
}

static cl_program load_il_khr(cl_context context, const void *il, size_t size,
                              cl_int *program_status)
{
    BEGIN_CALL(clCreateProgramWithILKHR, opencl_device_of_context(context));
    begin_compiling(&call);
    cl_int status;
    cl_program program = VENDOR(program_extensions[0], load_il_khr)(context, il, size, &status);
    pass_status(record(&call, status, 0, NULL), program_status);
    return program;
}

struct extension program_extensions[] = {
    {"clCreateProgramWithILKHR", HOOK(load_il_khr), 0},
    {0},
};

void opencl_hook_programs(cl_icd_dispatch *layer)
{
    layer->clBuildProgram = build;
    layer->clCompileProgram = compile;
    layer->clLinkProgram = link_parts;
    layer->clCreateProgramWithBinary = load_binaries;
    layer->clCreateProgramWithIL = load_il;
}
