/* Its soname has no version, and it cannot be asked for one. */
#include "lib/source/sanitizer/library.h"

#include "lib/source/cuda/toolkit.h"

#include <dlfcn.h>

bool sanitizer_load(struct sanitizer_library *library, struct cct_error *error)
{
    static const struct toolkit_library wanted = {{"libsanitizer-public.so"},
                                                  {"/compute-sanitizer/", "/lib64/"},
                                                  SANITIZER_LIBRARY_DIR,
                                                  "GPUCCT_SANITIZER_LIBRARY"};
    void *file = toolkit_open(&wanted, error);
    if (!file)
        return false;
    library->Subscribe = (__typeof__(library->Subscribe))dlsym(file, "sanitizerSubscribe");
    library->EnableAllDomains =
        (__typeof__(library->EnableAllDomains))dlsym(file, "sanitizerEnableAllDomains");
    if (!library->Subscribe || !library->EnableAllDomains)
        return cct_fail(error, "%s; correct %s", dlerror(), wanted.variable);
    library->path = toolkit_path_of((void *)library->Subscribe);
    return true;
}
