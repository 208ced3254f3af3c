/* Writes metrics/default.yaml, from which hpcviewer learns what columns to show. */
#include "lib/export/hpctoolkit/writers.h"

#include <limits.h>
#include <sys/stat.h>

#define FOLDER "metrics"
#define NAME FOLDER "/default.yaml"

/* One of the Hatchets fails unless the variant is "Sum" or has no name, and shows a percentage. */
static const struct {
    const char *combine;
    const char *variant;
} statistics[] = {
    [CCT_SUM] = {"sum", "Sum"},
    [CCT_MIN] = {"min", "\"\""},
    [CCT_MAX] = {"max", "\"\""},
};

/* Printable ASCII needs no other escape between single quotes. */
static void put_quoted(FILE *out, const char *text)
{
    fputc('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputc('\'', out);
        fputc(*text, out);
    }
    fputs("'\n", out);
}

static void put_inputs(FILE *out, const struct db_column *column, uint32_t number)
{
    for (enum scope scope = SCOPE_FUNCTION; scope < SCOPE_COUNT; scope++) {
        fprintf(out, "  - &m%u-%s\n    metric: ", number, scope_names[scope]);
        put_quoted(out, column->name);
        fprintf(out, "    scope: %s\n    formula: $$\n    combine: %s\n", scope_names[scope],
                statistics[column->combine].combine);
    }
}

static void put_root(FILE *out, const struct db_column *column, uint32_t number)
{
    fputs("  - name: ", out);
    put_quoted(out, column->name);
    fputs("    description: ", out);
    put_quoted(out, column->description);
    if (!column->visible)
        fputs("    visible by default: false\n", out);
    /* hpcviewer uses the first exclusive formula, and Hatchet the standard one. */
    fprintf(out,
            "    variants:\n"
            "      %s:\n"
            "        render: [number, percent]\n"
            "        formula:\n"
            "          inclusive:\n"
            "            standard: *m%u-execution\n"
            "          exclusive:\n"
            "            custom: *m%u-lex_aware\n"
            "            standard: *m%u-function\n",
            statistics[column->combine].variant, number, number, number);
}

bool write_metrics_yaml(const struct database *database)
{
    const struct db_columns *columns = &database->columns;
    char folder[PATH_MAX + sizeof FOLDER];
    snprintf(folder, sizeof folder, "%s/" FOLDER, database->directory);
    /* If this fails, so does opening the file. */
    mkdir(folder, 0777);
    FILE *out = db_fopen(database->directory, NAME, "wxe", database->error);
    if (!out)
        return false;
    fputs("version: 0\ninputs:\n", out);
    for (uint32_t i = 1; i < columns->list.count; i++)
        put_inputs(out, &columns->list.at[i], i);
    fputs("roots:\n", out);
    for (uint32_t i = 1; i < columns->list.count; i++)
        put_root(out, &columns->list.at[i], i);
    return db_fclose(out, NAME, database->error);
}
