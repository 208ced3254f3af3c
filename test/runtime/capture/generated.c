/* Waits from below code that it makes, and lists that in a perf map. usage: generated SCENARIO NAME
 */
#include "test/runtime/capture/generated_functions.h"
#include "test/runtime/capture/repeat.h"
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/* Every process has its code here. */
#define CODE ((uint8_t *)0x200000000)
#define MAKE(slot, literal) make(slot, literal, sizeof(literal) - 1)

enum {
    SLOT_SIZE = 128,
    CODE_SIZE = 4096,
};

typedef void generated(void *callee, void *argument);

static const char *name;
static char map_path[64];
static generated *outer;
static generated *inner;

static generated *make(int slot, const char *bytes, size_t size)
{
    char *code = memcpy(CODE + (size_t)slot * SLOT_SIZE, bytes, size);
    __builtin___clear_cache(code, code + size);
    return (generated *)code;
}

static void list(const void *code, const char *text)
{
    FILE *map = fopen(map_path, "a");
    if (!map || fprintf(map, "%lx %x %s\n", (uintptr_t)code, SLOT_SIZE, text) < 0 || fclose(map))
        exit(EXIT_FAILURE);
}

static void list_both(void)
{
    list(outer, "outer");
    list(inner, name);
}

FRAME static void leaf(void)
{
    operation();
    KEEP_FRAME();
}

FRAME static void enter(void)
{
    outer(inner, leaf);
    KEEP_FRAME();
}

static void early(void)
{
    list_both();
    repeat(enter);
}

static void at_exit(void)
{
    repeat(enter);
    list_both();
}

static void removed(void)
{
    early();
    unlink(map_path);
}

static void killed(void)
{
    early();
    raise(SIGKILL);
}

static void failed_exec(void)
{
    enter();
    execl("/", "", NULL);
    at_exit();
}

static void unlisted(void)
{
    repeat(enter);
}

static void reused(void)
{
    list(inner, "before");
    early();
}

static void replaced(void)
{
    repeat(enter);
    memset(inner, 0xCC, SLOT_SIZE);
    list_both();
}

static void backdated(void)
{
    list_both();
    utimes(map_path, (struct timeval[]){{.tv_sec = 1}, {.tv_sec = 1}});
    repeat(enter);
}

static void foreign(void)
{
    list_both();
    if (chown(map_path, getuid() + 1, getgid()) != 0)
        puts("cannot give a file away");
    repeat(enter);
}

/* `name` is a file that is a map. */
static void linked(void)
{
    if (symlink(name, map_path) == 0)
        at_exit();
}

static void littered(void)
{
    inner = MAKE(2, FRAMED(LITTER));
    early();
}

/* These two leave their caller's frame pointer in the register. */
static void only_pushes(void)
{
    inner = MAKE(2, ONLY_PUSHES);
    early();
}

static void only_allocates(void)
{
    inner = MAKE(2, ONLY_ALLOCATES);
    early();
}

/* `name` is the frame pointer's value. */
static void wild_pointer(void)
{
    inner = MAKE(2, WILD);
    memcpy((char *)inner + WILD_OFFSET, &(uint64_t){strtoull(name, NULL, 0)}, sizeof(uint64_t));
    early();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"early", early},
                                                {"at_exit", at_exit},
                                                {"removed", removed},
                                                {"killed", killed},
                                                {"failed_exec", failed_exec},
                                                {"unlisted", unlisted},
                                                {"reused", reused},
                                                {"replaced", replaced},
                                                {"backdated", backdated},
                                                {"foreign", foreign},
                                                {"linked", linked},
                                                {"littered", littered},
                                                {"only_pushes", only_pushes},
                                                {"only_allocates", only_allocates},
                                                {"wild_pointer", wild_pointer},
                                                {0}};
    if (argc != 3 || mmap(CODE, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != CODE)
        return EXIT_FAILURE;
    name = argv[2];
    snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", getpid());
    printf("%s\n", map_path);
    fflush(stdout);
    outer = MAKE(1, FRAMED(""));
    inner = MAKE(2, FRAMED(""));
    find_scenario(scenarios, argv[1])->run();
    return EXIT_SUCCESS;
}
