/* Preloaded into a PAPI tool, serves the profile that GPUCCT_PROFILE names as it is at that moment.
 */
#include "sde/publish.h"
#include "sde/requests.h"

#include <errno.h>
#include <stdlib.h>

static bool serve(struct run *run, const papi_sde_fptr_struct_t *sde, char *const *arguments,
                  struct cct_error *error)
{
    struct call_paths paths;
    struct catalog catalog = {0};
    bool built = call_paths_build(&paths, run) && catalog_build(&catalog, &paths);
    if (built)
        sde_publish(sde, &catalog, arguments);
    catalog_free(&catalog);
    call_paths_free(&paths);
    return built || cct_fail(error, "out of memory");
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    const char *path = getenv(ENV_PROFILE);
    if (!path)
        return;
    int saved_errno = errno;
    papi_sde_fptr_struct_t sde;
    struct cct_error error;
    struct run run = {0};
    if (!libsde_load(&sde, &error) || !run_load(&run, path, &error) ||
        !serve(&run, &sde, arguments, &error))
        fprintf(stderr, "gpucct: no events will be served: %s\n", error.text);
    run_free(&run);
    errno = saved_errno;
}
