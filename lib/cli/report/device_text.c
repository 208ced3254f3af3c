/* One device takes one line, and several a table. */
#include "lib/cli/report/device_text.h"

#include "lib/analysis/run/devices.h"
#include "lib/cli/common/text.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Of more than LISTED_DEVICES, so many of the busiest are listed, and then the idlest. */
    BUSIEST_DEVICES = 3,
    LEAST_NAME_WIDTH = 12,
};

#define ROW "%-8s %10s  %8s  %9s  %-8.*s  "

static struct short_text label_of(const struct run_device *device)
{
    struct short_text label;
    snprintf(label.text, sizeof label.text, "GPU %u", device->number);
    return label;
}

static void print_rest(const char *text, int used)
{
    print_short_name(text, (size_t)MAX((int)text_width() - used, LEAST_NAME_WIDTH));
}

/* The totals say the rest. The UUID is not shortened, so that it can be pasted. */
static void print_only_device(struct run *run, const struct run_device *device)
{
    const char *description = device_description(run, device);
    if (!description[0] && !device->uuid[0])
        return;
    print_rest(description, printf("%-8s %s  ", label_of(device).text,
                                   device->uuid[0] ? device->uuid : "no UUID"));
    putchar('\n');
}

static void print_device(struct run *run, const struct run_device *device)
{
    int64_t ns = device->values[CCT_M_DEVICE_NS];
    int used =
        printf(ROW, label_of(device).text, human_count(device->values[CCT_M_OPERATIONS]).text,
               ns ? human_value(ns, CCT_UNIT_NANOSECONDS).text : "-",
               human_value(device->peak_bytes, CCT_UNIT_BYTES).text, SHORT_UUID_LENGTH,
               device->uuid[0] ? device->uuid : "none");
    const char *description = device_description(run, device);
    print_rest(description[0] ? description : "unknown", used);
    putchar('\n');
}

static bool print_extremes(struct run *run, uint32_t count)
{
    uint32_t *order = devices_by_work(run);
    if (!order)
        return false;
    for (uint32_t i = 0; i < BUSIEST_DEVICES; i++)
        print_device(run, cuda_device_at(run, order[i]));
    printf("%-8s %10s  more, between these and the idlest; --all shows them\n", "...",
           human_count(count - BUSIEST_DEVICES - 1).text);
    print_device(run, cuda_device_at(run, order[count - 1]));
    free(order);
    return true;
}

bool print_devices(struct run *run, bool all)
{
    uint32_t count = run->cuda_devices.count - 1;
    if (count == 1)
        print_only_device(run, cuda_device_at(run, 1));
    if (count <= 1)
        return true;
    printf(ROW "name\n", "", "operations", "time", "own peak", SHORT_UUID_LENGTH, "UUID");
    if (!all && count > LISTED_DEVICES)
        return print_extremes(run, count);
    for (uint32_t place = 1; place <= count; place++)
        print_device(run, cuda_device_at(run, place));
    return true;
}
