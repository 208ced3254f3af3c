/* Makes operations from code whose file does not last, and does what the arguments say in turn. */
#include "test/support/programs/gpu_scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

static void *plugin;
static volatile sig_atomic_t children_ended;

static void copy_to(int to, const char *path)
{
    int from = open(path, O_RDONLY);
    EXPECT(from >= 0 && to >= 0 && sendfile(to, from, NULL, 1 << 30) > 0);
    close(from);
}

static void load(void)
{
    EXPECT(plugin = dlopen(*words++, RTLD_NOW));
}

static void load_from_memory(void)
{
    char path[sizeof "/proc/self/fd/-2147483648"];
    int fd = memfd_create("plugin", 0);
    copy_to(fd, *words++);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    EXPECT(plugin = dlopen(path, RTLD_NOW));
    close(fd);
}

/* The plug-ins are names.c with another name for `main`. */
static void call(void)
{
    ((int (*)(void))dlsym(plugin, "entry"))();
    KEEP_FRAME();
}

static void unload(void)
{
    dlclose(plugin);
}

static void erase(void)
{
    EXPECT(unlink(*words++) == 0);
}

static void move(void)
{
    EXPECT(rename(words[0], words[1]) == 0);
    words += 2;
}

static void overwrite(void)
{
    int fd = open(*words++, O_WRONLY | O_TRUNC);
    copy_to(fd, *words++);
    close(fd);
}

static void early(void)
{
    operation();
    KEEP_FRAME();
}

static void late(void)
{
    operation();
    __asm__ volatile("nop");
}

static void await_line(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
}

static void be_killed(void)
{
    raise(SIGKILL);
}

static void be_terminated(void)
{
    raise(SIGTERM);
}

/* The worker makes the first call, and lives until this process has made one too. */
static void wait_for_all_children(void)
{
    int worked[2];
    int may_end[2];
    char byte = 0;
    EXPECT(pipe(worked) == 0 && pipe(may_end) == 0);
    if (fork() == 0) {
        early();
        exit(write(worked[1], &byte, 1) != 1 || read(may_end[0], &byte, 1) != 1);
    }
    EXPECT(read(worked[0], &byte, 1) == 1);
    late();
    EXPECT(write(may_end[1], &byte, 1) == 1);
    alarm(60);
    while (wait(NULL) > 0)
        continue;
}

static void adopt_orphans(void)
{
    EXPECT(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
}

static void count_child(int number)
{
    (void)number;
    children_ended++;
}

/* A pipe ends only when nobody else has its other end. */
static void look_for_traces(void)
{
    int ends[2];
    char byte;
    EXPECT(pipe2(ends, O_NONBLOCK) == 0);
    signal(SIGCHLD, count_child);
    operation();
    close(ends[1]);
    EXPECT(read(ends[0], &byte, 1) == 0);
    EXPECT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD && children_ended == 0);
    EXPECT(!dlopen("libdw.so.1", RTLD_NOW | RTLD_NOLOAD));
    for (int fd = ends[1]; fd < ends[1] + 64; fd++)
        EXPECT(fcntl(fd, F_GETFD) == -1);
}

int main(int count, char **arguments)
{
    static const struct scenario all[] = {SCENARIO(load),
                                          SCENARIO(load_from_memory),
                                          SCENARIO(call),
                                          SCENARIO(unload),
                                          SCENARIO(erase),
                                          SCENARIO(move),
                                          SCENARIO(overwrite),
                                          SCENARIO(early),
                                          SCENARIO(late),
                                          SCENARIO(await_line),
                                          SCENARIO(be_killed),
                                          SCENARIO(be_terminated),
                                          SCENARIO(wait_for_all_children),
                                          SCENARIO(adopt_orphans),
                                          SCENARIO(look_for_traces),
                                          {0}};
    (void)count;
    RUN_SCENARIOS(all, arguments);
    return 0;
}
