/* Prints the software-defined events, by the calls that papi_native_avail makes, -sde included. */
#include <dlfcn.h>
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>

static void call_hook(const char *path)
{
    papi_sde_fptr_struct_t table;
    POPULATE_SDE_FPTR_STRUCT(table);
    void *library = dlopen(path, RTLD_LAZY);
    void *hook = library ? dlsym(library, "papi_sde_hook_list_events") : NULL;
    if (hook)
        ((void *(*)(papi_sde_fptr_struct_t *))hook)(&table);
    if (library)
        dlclose(library);
}

int main(int argc, char **argv)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    if (argc > 2)
        call_hook(argv[2]);
    int component = PAPI_get_component_index("sde");
    int code = PAPI_NATIVE_MASK;
    PAPI_event_info_t info;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        if (PAPI_get_event_info(code, &info) == PAPI_OK)
            puts(info.symbol);
    }
    return 0;
}
