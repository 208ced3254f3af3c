/* usage: read_states PROFILE NAME METRIC. Prints each NVTX state of the contexts with that name. */
#include <gpucct/reader.h>

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef const char *const *list_function(const gpucct_nvtx_domain_t *domain, size_t *count);
typedef const char *index_function(const gpucct_nvtx_domain_t *domain, size_t index);

static void print_list(const char *label, const gpucct_nvtx_domain_t *domain, list_function *list,
                       index_function *by_index)
{
    size_t count;
    const char *const *names = list(domain, &count);
    printf(" %s(", label);
    for (size_t i = 0; i < count; i++)
        printf("%s%s", i ? "," : "", names[i]);
    putchar(')');
    for (size_t i = 0; i <= count; i++)
        assert(by_index(domain, i) == names[i]);
}

static void print_states(gpucct_reader_t *reader, uint32_t context, const char *metric)
{
    int64_t left = -1;
    gpucct_reader_value(reader, context, NULL, metric, &left);
    const gpucct_nvtx_state_t *state;
    for (size_t i = 0; (state = gpucct_reader_nvtx_state(reader, context, i)); i++) {
        int64_t value = 0;
        gpucct_reader_value(reader, context, state, metric, &value);
        left -= value;
        printf("%" PRId64, value);
        for (size_t j = 0; j < gpucct_nvtx_domain_count(state); j++) {
            const gpucct_nvtx_domain_t *domain = gpucct_nvtx_domain(state, j);
            printf(" %s:", gpucct_nvtx_domain_name(domain));
            print_list("pushed", domain, gpucct_nvtx_push_pop_ranges, gpucct_nvtx_push_pop_range);
            print_list("started", domain, gpucct_nvtx_start_end_ranges,
                       gpucct_nvtx_start_end_range);
        }
        putchar('\n');
    }
    assert(left == 0);
}

int main(int argc, char **argv)
{
    char error[256] = "usage: read_states PROFILE NAME METRIC";
    gpucct_reader_t *reader = argc == 4 ? gpucct_reader_open(argv[1], error, sizeof error) : NULL;
    if (!reader) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    uint32_t count = gpucct_reader_context_count(reader);
    for (uint32_t context = 0; context < count; context++) {
        assert(context == 0 || gpucct_reader_parent(reader, context) < context);
        if (strcmp(gpucct_reader_name(reader, context), argv[2]) == 0)
            print_states(reader, context, argv[3]);
    }
    assert(gpucct_reader_value(reader, count, NULL, argv[3], NULL) == -EINVAL);
    assert(gpucct_reader_value(reader, 0, NULL, "no such metric", NULL) == -ENOENT);
    gpucct_reader_close(reader);
    return 0;
}
