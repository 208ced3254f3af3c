/* Another library with events, which registers them through its own hook as PAPI advises. */
#include <sde_lib.h>

static long long answer = 42;

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *fptr_struct)
{
    papi_handle_t library = fptr_struct->init("other");
    fptr_struct->register_counter(library, "answer", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                  PAPI_SDE_long_long, &answer);
    return library;
}

__attribute__((constructor)) static void start(void)
{
    papi_sde_fptr_struct_t table;
    POPULATE_SDE_FPTR_STRUCT(table);
    papi_sde_hook_list_events(&table);
}
