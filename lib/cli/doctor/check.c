/* A fresh process also lets each tool subscribe before CUDA starts, as it does in a program. */
#include "lib/cli/doctor/check.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A cold driver takes some seconds for each GPU. */
    LIMIT_SECONDS = 120
};

static void show(bool good, const char *part, const char *detail)
{
    printf("%-8s %-13s %s\n", good ? "ok" : "missing", part, detail);
    fflush(stdout);
}

void examine_part(const char *part, check_function *check)
{
    struct cct_error detail = {""};
    signal(SIGCHLD, SIG_DFL);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(LIMIT_SECONDS);
        bool good = check(&detail);
        show(good, part, detail.text);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        cct_fail(&detail, "not checked: %s", strerror(errno));
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        cct_fail(&detail, "it did not start within %d s", LIMIT_SECONDS);
    else if (WIFSIGNALED(status))
        cct_fail(&detail, "it crashed while starting: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        cct_fail(&detail, "it exited with status %d while starting", WEXITSTATUS(status));
    if (detail.text[0])
        show(false, part, detail.text);
}
