/* A preloaded client that adds what its callback is told to metrics of its own. */
#include <gpucct/gpucct.h>

static int operations;
static int copied;

static void on_operation(const gpucct_operation_t *operation, void *unused)
{
    (void)unused;
    gpucct_metric_add(operation->handle, operations, (int64_t)operation->count);
    if (operation->kind >= GPUCCT_COPY_H2D && operation->kind <= GPUCCT_COPY_P2P)
        gpucct_metric_add(operation->handle, copied, (int64_t)operation->bytes);
}

__attribute__((constructor)) static void start(void)
{
    gpucct_metric_t metric = {.size = sizeof metric, .name = "seen_operations"};
    operations = gpucct_metric_define(&metric);
    metric.name = "seen_copy_bytes";
    copied = gpucct_metric_define(&metric);
    gpucct_subscribe(on_operation, NULL);
}
