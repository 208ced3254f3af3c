/* Looks in the process, on the library path, and in the toolkits that we know of. */
#include "lib/source/cuda/toolkit.h"

#include "lib/runtime/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static void *open_in(const struct toolkit_library *wanted, const char *root, const char *folder,
                     int flags)
{
    void *library = NULL;
    for (int i = 0; !library && i < TOOLKIT_CHOICES && wanted->sonames[i]; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, wanted->sonames[i]) <
            (int)sizeof path)
            library = dlopen(path, RTLD_LAZY | RTLD_LOCAL | flags);
    }
    return library;
}

static void *open_in_toolkit(const struct toolkit_library *wanted, const char *root)
{
    void *library = NULL;
    for (int i = 0; root && !library && i < TOOLKIT_CHOICES && wanted->folders[i]; i++)
        library = open_in(wanted, root, wanted->folders[i], 0);
    return library;
}

static void *search(const struct toolkit_library *wanted)
{
    /* A program that brought its own copy must not get a second one. */
    void *library = open_in(wanted, "", "", RTLD_NOLOAD);
    library = library ? library : open_in(wanted, "", "", 0);
    library = library ? library : open_in_toolkit(wanted, environment_value("CUDA_HOME"));
    library = library ? library : open_in(wanted, wanted->folder_at_build_time, "/", 0);
    return library ? library : open_in_toolkit(wanted, "/usr/local/cuda");
}

void *toolkit_open(const struct toolkit_library *wanted, struct cct_error *error)
{
    const char *chosen = environment_value(wanted->variable);
    void *library = chosen ? dlopen(chosen, RTLD_LAZY | RTLD_LOCAL) : search(wanted);
    if (!library && chosen)
        cct_fail(error, "%s; correct %s", dlerror(), wanted->variable);
    else if (!library)
        cct_fail(error, "cannot find %s; set CUDA_HOME, or %s to its path", wanted->sonames[0],
                 wanted->variable);
    return library;
}

const char *toolkit_path_of(void *function)
{
    Dl_info loaded;
    return dladdr(function, &loaded) ? loaded.dli_fname : "";
}
