/* These look only at the text, so that every machine gives the same answer. */
#include "cct/format/python_files.h"

#include "cct/base/words.h"

#include <string.h>

bool cct_is_python_cell(const char *file)
{
    /* Jupyter; IPython and Colab; marimo; Databricks. */
    static const char *const signs[] = {"/ipykernel_", "ipython-input-", "__marimo__cell_",
                                        "<command-"};
    bool found = false;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        found |= strstr(file, signs[i]) != NULL;
    return found && !cct_python_package_part(file);
}

static const char *after(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found ? found + strlen(part) : NULL;
}

const char *cct_python_package_part(const char *file)
{
    const char *part = after(file, "/site-packages/");
    return part ? part : after(file, "/dist-packages/");
}

/* What follows a version, as in lib/python3.13t/ and lib/python312.zip/. */
static const char *after_version(const char *text)
{
    if (!text)
        return NULL;
    text += strspn(text, CCT_DIGITS ".tzip");
    return *text == '/' ? text + 1 : NULL;
}

const char *cct_python_library_part(const char *file)
{
    const char *part = cct_python_package_part(file);
    part = part ? part : after_version(after(file, "/lib/python3"));
    return part ? part : after_version(after(file, "/lib64/python3"));
}

const char *cct_python_file_identity(const char *file)
{
    const char *name = basename(file);
    if (name == file || strcmp(name, "__init__.py") != 0)
        return name;
    const char *slash = memrchr(file, '/', (size_t)(name - 1 - file));
    return slash ? slash + 1 : file;
}
