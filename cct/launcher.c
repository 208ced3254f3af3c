/* Reads the launchers' variables, so that ranks share a run with no MPI dependency. */
#include "cct/launcher.h"

#include "cct/directory.h"
#include "cct/format.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static const char *first_set(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = getenv(*variables);
        if (value && value[0])
            return value;
    }
    return NULL;
}

/* Launchers put what differs between jobs at the end. */
static void keep_end(char id[CCT_RUN_ID_SIZE], const char *given)
{
    size_t length = strlen(given);
    size_t skipped = length < CCT_RUN_ID_SIZE ? 0 : length - (CCT_RUN_ID_SIZE - 1);
    memcpy(id, given + skipped, length - skipped + 1);
}

/* A one-task Slurm step is often an interactive shell, in which each command is its own run. */
static bool slurm_run_id(char id[CCT_RUN_ID_SIZE])
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *step = getenv("SLURM_STEP_ID");
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (!job || !step || (tasks && strcmp(tasks, "1") == 0))
        return false;
    snprintf(id, CCT_RUN_ID_SIZE, "%s-%s", job, step);
    return true;
}

/*
 * MPICH's launcher names no job. But each rank has a socket to its node's proxy, and every proxy
 * has the same address of mpiexec among its first arguments.
 */
static bool hydra_run_id(char id[CCT_RUN_ID_SIZE])
{
    static const char option[] = "--control-port";
    const char *socket = getenv("PMI_FD");
    struct ucred proxy;
    if (!socket || getsockopt((int)strtol(socket, NULL, 10), SOL_SOCKET, SO_PEERCRED, &proxy,
                              &(socklen_t){sizeof proxy}) != 0)
        return false;
    char words[1024];
    snprintf(words, sizeof words, "/proc/%ld/cmdline", (long)proxy.pid);
    int fd = open(words, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, words, sizeof words - 1);
    close(fd);
    const char *found = size > 0 ? memmem(words, (size_t)size, option, sizeof option) : NULL;
    if (found) {
        words[size] = '\0';
        keep_end(id, found + sizeof option);
    }
    return found != NULL;
}

static void new_run_id(char id[CCT_RUN_ID_SIZE])
{
    /* gmtime would load the time zone, before a program that means to set it has done so. */
    snprintf(id, CCT_RUN_ID_SIZE, "%lld-%ld", (long long)time(NULL), (long)getpid());
}

void cct_run_id(char id[CCT_RUN_ID_SIZE])
{
    static const char *const variables[] = {"GPUCCT_RUN_ID",           "PMIX_NAMESPACE",
                                            "OMPI_MCA_ess_base_jobid", "PALS_APID",
                                            "I_MPI_HYDRA_UUID",        NULL};
    const char *given = first_set(variables);
    if (given) {
        keep_end(id, given);
    } else if (!hydra_run_id(id) && !slurm_run_id(id)) {
        new_run_id(id);
    }
    cct_make_field(id);
}

int32_t cct_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK",
                                            "PALS_RANKID",          "SLURM_PROCID", NULL};
    const char *text = first_set(variables);
    if (!text)
        return CCT_NO_RANK;
    char *end;
    long rank = strtol(text, &end, 10);
    return *end || rank < 0 || rank > INT32_MAX ? CCT_NO_RANK : (int32_t)rank;
}
