/* Finds libsde and fills the table by name, since PAPI's own macro leaves two entries unset. */
#include "lib/common/plugin/libsde.h"

#include <dlfcn.h>
#include <string.h>

#define SDE_FUNCTIONS(X)                                                                           \
    X(init)                                                                                        \
    X(shutdown)                                                                                    \
    X(register_counter)                                                                            \
    X(register_counter_cb)                                                                         \
    X(unregister_counter)                                                                          \
    X(describe_counter)                                                                            \
    X(add_counter_to_group)                                                                        \
    X(create_counter)                                                                              \
    X(inc_counter)                                                                                 \
    X(create_recorder)                                                                             \
    X(create_counting_set)                                                                         \
    X(counting_set_insert)                                                                         \
    X(counting_set_remove)                                                                         \
    X(record)                                                                                      \
    X(reset_recorder)                                                                              \
    X(reset_counter)                                                                               \
    X(get_counter_handle)

#define FIND(name) (__typeof__(table->name))dlsym(RTLD_DEFAULT, "papi_sde_" #name)

/* A second copy would keep a second registry, so one that is already there comes first. */
static bool make_visible(void)
{
    static const char *const sonames[] = {"libsde.so.1", "libsde.so"};
    if (dlsym(RTLD_DEFAULT, "papi_sde_init"))
        return true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sizeof sonames / sizeof *sonames; i++) {
            if (dlopen(sonames[i], RTLD_NOW | RTLD_GLOBAL | (pass == 0 ? RTLD_NOLOAD : 0)))
                return true;
        }
    }
    return false;
}

bool libsde_fill(papi_sde_fptr_struct_t *table, void *(*find)(const char *name, void *data),
                 void *data, struct cct_error *error)
{
#define LOAD(name)                                                                                 \
    table->name = (__typeof__(table->name))find("papi_sde_" #name, data);                          \
    if (!table->name)                                                                              \
        return cct_fail(error, "libsde lacks papi_sde_" #name "; use PAPI 7.0 or later");
    SDE_FUNCTIONS(LOAD)
#undef LOAD
    return true;
}

static void *find_exported(const char *name, void *unused)
{
    (void)unused;
    return dlsym(RTLD_DEFAULT, name);
}

bool libsde_load(papi_sde_fptr_struct_t *table, struct cct_error *error)
{
    if (!make_visible())
        return cct_fail(error, "cannot load libsde; install PAPI 7 with its sde component, and put "
                               "its lib folder in LD_LIBRARY_PATH");
    return libsde_fill(table, find_exported, NULL, error);
}

bool libsde_adopt(papi_sde_fptr_struct_t *table, const papi_sde_fptr_struct_t *given, bool is_whole,
                  struct cct_error *error)
{
    *table = *given;
    bool is_libsde = (void *)given->init == dlsym(RTLD_DEFAULT, "papi_sde_init");
#define TAKE(name) table->name = is_libsde ? FIND(name) : is_whole ? given->name : NULL
    TAKE(counting_set_insert);
    TAKE(counting_set_remove);
#undef TAKE
#define CHECK(name)                                                                                \
    if (!table->name && strncmp(#name, "counting_set_", strlen("counting_set_")) != 0)             \
        return cct_fail(error, "the table's entry " #name " is null");
    SDE_FUNCTIONS(CHECK)
#undef CHECK
    return true;
}

/* The sde component is the only part of libpapi that has this function. */
bool libsde_has_reader(struct cct_error *error)
{
    Dl_info papi;
    void *init = dlsym(RTLD_DEFAULT, "PAPI_library_init");
    if (!init || dlsym(RTLD_DEFAULT, "papi_sde_check_overflow_status") || !dladdr(init, &papi))
        return true;
    return libsde_fail_without_reader(error, papi.dli_fname);
}

bool libsde_fail_without_reader(struct cct_error *error, const char *file)
{
    return cct_fail(error,
                    "%s lacks PAPI's sde component; use a PAPI that was configured with "
                    "--with-components=sde, such as Debian's",
                    file);
}
