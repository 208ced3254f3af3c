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

static void show(bool good, const char *part, const char *finding)
{
    printf("%-8s %-13s %s\n", good ? "ok" : "missing", part, finding);
    fflush(stdout);
}

void examine_part(const char *part, check_function *check)
{
    struct cct_error finding = {""};
    signal(SIGCHLD, SIG_DFL);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(LIMIT_SECONDS);
        bool good = check(&finding);
        show(good, part, finding.text);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        cct_fail(&finding, "not checked: %s", strerror(errno));
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        cct_fail(&finding, "it did not start within %d s", LIMIT_SECONDS);
    else if (WIFSIGNALED(status))
        cct_fail(&finding, "it crashed while starting: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        cct_fail(&finding, "it exited with status %d while starting", WEXITSTATUS(status));
    if (finding.text[0])
        show(false, part, finding.text);
}
