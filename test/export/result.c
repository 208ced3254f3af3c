/* usage: result DIR. Writes a directory as an export does, and finishes when its input ends. */
#include "lib/cli/output/atomic_output.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_file(const char *draft, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", draft, name);
    FILE *file = fopen(path, "w");
    return file && fprintf(file, "signed by %d", getpid()) > 0 && fclose(file) == 0;
}

static bool fill(const char *draft)
{
    char inner[2 * PATH_MAX];
    snprintf(inner, sizeof inner, "%s/inner", draft);
    bool whole = write_file(draft, "first") && mkdir(inner, 0777) == 0;
    for (int i = 0; whole && i < 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d", i);
        whole = write_file(inner, name);
    }
    puts("filled");
    fflush(stdout);
    return whole && getchar() == EOF;
}

static bool find_notes(const char *directory, char foreign[PATH_MAX])
{
    snprintf(foreign, PATH_MAX, "%s/notes", directory);
    return access(foreign, F_OK) == 0;
}

int main(int argc, char **argv)
{
    struct atomic_output result = {.path = argv[argc - 1],
                                   .kind.signature = "signed",
                                   .kind.signed_file = "first",
                                   .kind.find_foreign = find_notes,
                                   .force = true};
    struct cct_error error = {"not whole"};
    if (atomic_output_begin(&result, &error) &&
        atomic_output_end(&result, fill(result.draft), &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.text);
    return 2;
}
