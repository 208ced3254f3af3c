/* Looks first where the program's own CUDA lies, then where the user says, then in the system. */
#include "lib/common/cuda/toolkit.h"

#include "lib/common/cuda/private_library.h"
#include "lib/common/cuda/python_packages.h"
#include "lib/common/job/environment.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool toolkit_searches_for_python;

static void *open_file(const char *folder, const void *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, (const char *)name) < (int)sizeof path
               ? private_library_open(path)
               : NULL;
}

static void *open_below(const char *root, const char *const folders[TOOLKIT_CHOICES],
                        const struct toolkit_library *wanted)
{
    void *library = NULL;
    for (int i = 0; root && !library && i < TOOLKIT_CHOICES * TOOLKIT_CHOICES; i++) {
        const char *soname = wanted->sonames[i / TOOLKIT_CHOICES];
        const char *below = folders[i % TOOLKIT_CHOICES];
        char folder[PATH_MAX];
        if (soname && below &&
            snprintf(folder, sizeof folder, "%s/%s", root, below) < (int)sizeof folder)
            library = open_file(folder, soname);
    }
    return library;
}

static void *open_in_toolkit(const char *root, const struct toolkit_library *wanted)
{
    return open_below(root, wanted->folders_in_toolkit, wanted);
}

static void *open_in_wheels(const char *packages, const void *data)
{
    const struct toolkit_library *wanted = data;
    return open_below(packages, wanted->folders_in_wheels, wanted);
}

static void *open_loaded(const char *soname)
{
    return dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
}

static void *open_on_library_path(const char *soname)
{
    return library_path_visit(soname, open_file, soname);
}

static void *open_either(void *(*open)(const char *), const struct toolkit_library *wanted)
{
    void *library = open(wanted->sonames[0]);
    return library || !wanted->sonames[1] ? library : open(wanted->sonames[1]);
}

static void *search(const struct toolkit_library *wanted)
{
    static const char *const itself[TOOLKIT_CHOICES] = {"."};
    void *library = open_either(open_loaded, wanted);
    library = library ? library : packages_visit_own(open_in_wheels, wanted);
    if (!library && toolkit_searches_for_python)
        library = packages_visit_active(open_in_wheels, wanted);
    library = library ? library : open_in_toolkit(environment_value("CUDA_HOME"), wanted);
    library = library ? library : open_either(open_on_library_path, wanted);
    library = library ? library : packages_visit_active(open_in_wheels, wanted);
    if (!library && wanted->folder_at_build_time[0])
        library = open_below(wanted->folder_at_build_time, itself, wanted);
    return library ? library : open_in_toolkit("/usr/local/cuda", wanted);
}

static void *open_chosen(const char *chosen, const char *variable, struct cct_error *error)
{
    bool is_path = strchr(chosen, '/');
    void *library = is_path ? private_library_open(chosen) : open_loaded(chosen);
    if (!library && !is_path)
        library = open_on_library_path(chosen);
    if (!library && is_path)
        cct_fail(error, "%s; correct %s", dlerror(), variable);
    else if (!library)
        cct_fail(error, "%s is not on the library path; correct %s", chosen, variable);
    return library;
}

void *toolkit_open(const struct toolkit_library *wanted, char path[PATH_MAX],
                   struct cct_error *error)
{
    const char *chosen = environment_value(wanted->variable);
    void *library = chosen ? open_chosen(chosen, wanted->variable, error) : search(wanted);
    if (!library && !chosen)
        cct_fail(error, "cannot find %s; set CUDA_HOME, or %s to its path, or pip install %s",
                 wanted->sonames[0], wanted->variable, wanted->wheel);
    struct link_map *map;
    if (library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 && !realpath(map->l_name, path))
        snprintf(path, PATH_MAX, "%s", map->l_name);
    return library;
}
