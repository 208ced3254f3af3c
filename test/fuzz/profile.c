/* Runs one of commands.txt on a profile. The current directory has that list and a sound profile.
 */
#include "test/fuzz/target.h"

#include "cct/format/format.h"
#include "lib/cli/commands.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LINES = 64,
    MAX_LINE = 128,
};

static char input_name[] = "input.gpucct";
static char sound_name[] = "sound.gpucct";

static void choose_line(char line[MAX_LINE], uint32_t choice)
{
    static char lines[MAX_LINES][MAX_LINE];
    static uint32_t count;
    if (count == 0) {
        FILE *list = fopen("commands.txt", "re");
        assert(list);
        while (count < MAX_LINES && fgets(lines[count], MAX_LINE, list))
            count++;
        fclose(list);
    }
    assert(count > 0);
    memcpy(line, lines[choice % count], MAX_LINE);
}

static int run_line(char *line)
{
    char *words[MAX_LINE] = {0};
    int count = 0;
    for (char *word; (word = strsep(&line, " \n")) && word[0];) {
        word = strcmp(word, "PROFILE") == 0 ? input_name : word;
        words[count++] = strcmp(word, "SOUND") == 0 ? sound_name : word;
    }
    assert(count > 0 && command_named(words[0]));
    optind = 0;
    return command_run(command_named(words[0]), count, words);
}

/* The process id chooses the command, so that an input is a plain profile. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cct_header header = {0};
    memcpy(&header, data, size < sizeof header ? size : sizeof header);
    /* Some file systems write a file out at once if it was truncated. */
    remove(input_name);
    FILE *file = fopen(input_name, "we");
    assert(file);
    fwrite(data, 1, size, file);
    fclose(file);
    char line[MAX_LINE];
    choose_line(line, header.pid);
    int status = run_line(line);
    assert(status >= 0 && status <= EXIT_BAD_USAGE);
    return 0;
}
