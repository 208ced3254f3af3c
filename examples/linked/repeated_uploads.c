/*
 * A client tool: finds uploads of the same bytes to the same place, and prints both contexts.
 * It does not see what kernels write, so check that none changes the data in between.
 * cc -shared -fPIC -o repeated.so repeated_uploads.c $(pkg-config --cflags --libs gpucct)
 * LD_PRELOAD=./repeated.so ./program
 */
#include <gpucct/gpucct.h>

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The latest upload to one place. The first two fields are its key. */
struct upload {
    const void *target;
    uint64_t offset;
    uint64_t bytes;
    void *data;
    gpucct_handle_t first;
    gpucct_handle_t reported;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *uploads;
static int repeated_bytes;

static int compare_places(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct upload, bytes));
}

static struct upload *latest_at(const gpucct_operation_t *operation)
{
    struct upload place = {.target = operation->target, .offset = operation->target_offset};
    struct upload **known = tfind(&place, &uploads, compare_places);
    struct upload *added = known ? NULL : malloc(sizeof *added);
    if (added)
        known = tsearch(memcpy(added, &place, sizeof place), &uploads, compare_places);
    return known ? *known : NULL;
}

static void report(struct upload *upload, gpucct_handle_t again)
{
    gpucct_metric_add(again, repeated_bytes, (int64_t)upload->bytes);
    if (upload->reported == again)
        return;
    upload->reported = again;
    fprintf(stderr, "%llu unchanged bytes are uploaded again at\n",
            (unsigned long long)upload->bytes);
    gpucct_print(GPUCCT_SELF, again, stderr);
    fputs("after they were uploaded at\n", stderr);
    gpucct_print(GPUCCT_SELF, upload->first, stderr);
}

static void on_operation(const gpucct_operation_t *operation, void *unused)
{
    (void)unused;
    int uploaded = operation->kind == GPUCCT_COPY_H2D && operation->source;
    if (!operation->target)
        return;
    pthread_mutex_lock(&lock);
    struct upload *upload = latest_at(operation);
    if (upload && upload->data && uploaded && upload->bytes == operation->bytes &&
        memcmp(upload->data, operation->source, upload->bytes) == 0) {
        report(upload, operation->handle);
    } else if (upload) {
        /* Anything else that happens to the place, such as a fill or a release, ends the data. */
        free(upload->data);
        upload->data = uploaded ? malloc(operation->bytes) : NULL;
        upload->bytes = operation->bytes;
        upload->first = operation->handle;
        if (upload->data)
            memcpy(upload->data, operation->source, upload->bytes);
    }
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void start(void)
{
    gpucct_metric_t metric = {.size = sizeof metric,
                              .name = "repeated_bytes",
                              .description = "bytes that the device had been given already",
                              .unit = GPUCCT_BYTES};
    repeated_bytes = gpucct_metric_define(&metric);
    gpucct_subscribe(on_operation, NULL);
}
