/* No reader opens a perf map: by now it may be another process's, or another machine's. */
#include "lib/analysis/symbols/generated_frames.h"

#include "lib/analysis/symbols/stored_names.h"
#include "lib/common/elf/perf_map.h"

#include <inttypes.h>
#include <string.h>

bool is_generated_frame(const struct run *run, cct_frame frame)
{
    const struct run_module *module = run_module_of(run, frame);
    return module && strcmp(module->path, GENERATED_MODULE) == 0;
}

struct resolved_frame generated_frame_resolve(struct run *run, cct_frame frame)
{
    stored_names_refresh(run);
    uint32_t known = table_find(&run->known.frames.table, &frame);
    if (known)
        return run->known.frames.at[known];
    run_warn(run,
             pool_text(&run->strings,
                       "no names for some generated code: it was replaced, or the process "
                       "wrote no /tmp/perf-PID.map that lists it; give node --perf-basic-prof, "
                       "or java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"));
    struct source_frame source = {
        .function =
            pool_format(&run->strings, GENERATED_MODULE "+0x%" PRIx64, cct_frame_offset(frame))};
    uint32_t first = table_add(&run->known.sources.table, &source);
    struct resolved_frame resolved = {frame, pool_text(&run->strings, GENERATED_MODULE), first,
                                      first != 0, .provisional = true};
    table_add(&run->known.frames.table, &resolved);
    return resolved;
}
