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

enum {
    LONG_ID_SIZE = 512
};

/* "" if it is not set. */
static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value ? value : "";
}

static bool is_set(const char *variable)
{
    return value_of(variable)[0] != '\0';
}

static bool is_one(const char *variable)
{
    return strcmp(value_of(variable), "1") == 0;
}

/* Launchers put what differs between jobs at the end. */
static void keep_end(char id[CCT_RUN_ID_SIZE], const char *given)
{
    size_t length = strlen(given);
    size_t skipped = length < CCT_RUN_ID_SIZE ? 0 : length - (CCT_RUN_ID_SIZE - 1);
    memcpy(id, given + skipped, length - skipped + 1);
}

static bool id_from(char id[CCT_RUN_ID_SIZE], const char *variable)
{
    keep_end(id, value_of(variable));
    return id[0] != '\0';
}

/*
 * torchrun's default id and address are the same for every job. On one node, its directory of logs
 * is new each time; on several, a batch system's job tells them apart.
 */
static bool torchrun_run_id(char id[CCT_RUN_ID_SIZE])
{
    char text[LONG_ID_SIZE];
    const char *log = value_of("TORCHELASTIC_ERROR_FILE");
    const char *attempt = strstr(log, "/attempt_");
    if (!is_set("TORCHELASTIC_RUN_ID"))
        return false;
    if (attempt && is_one("GROUP_WORLD_SIZE"))
        snprintf(text, sizeof text, "%.*s", (int)(attempt - log), log);
    else
        snprintf(text, sizeof text, "%s-%s-%s%s", value_of("MASTER_ADDR"), value_of("MASTER_PORT"),
                 value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID"));
    keep_end(id, basename(text));
    return true;
}

/* jsrun's namespace need not differ between batch jobs. */
static bool jsrun_run_id(char id[CCT_RUN_ID_SIZE])
{
    char text[LONG_ID_SIZE];
    if (!is_set("JSM_NAMESPACE_RANK") || !is_set("LSB_JOBID") || !is_set("PMIX_NAMESPACE"))
        return false;
    snprintf(text, sizeof text, "%s-%s", value_of("LSB_JOBID"), value_of("PMIX_NAMESPACE"));
    keep_end(id, text);
    return true;
}

/* A one-task Slurm step is often an interactive shell, in which each command is its own run. */
static bool slurm_run_id(char id[CCT_RUN_ID_SIZE])
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *step = getenv("SLURM_STEP_ID");
    if (!job || !step || is_one("SLURM_STEP_NUM_TASKS"))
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

/* Launchers that run inside others come first. On a Cray, Slurm sets the id of ALPS too. */
static bool given_run_id(char id[CCT_RUN_ID_SIZE])
{
    return id_from(id, "GPUCCT_RUN_ID") || torchrun_run_id(id) || jsrun_run_id(id) ||
           id_from(id, "PMIX_NAMESPACE") || id_from(id, "OMPI_MCA_ess_base_jobid") ||
           id_from(id, "PALS_APID") || id_from(id, "I_MPI_HYDRA_UUID") || hydra_run_id(id) ||
           id_from(id, "MPIRUN_ID") || (!is_one("FLUX_JOB_SIZE") && id_from(id, "FLUX_JOB_ID")) ||
           slurm_run_id(id) || (!is_set("SLURM_STEP_ID") && id_from(id, "ALPS_APP_ID"));
}

void cct_run_id(char id[CCT_RUN_ID_SIZE])
{
    if (!given_run_id(id))
        new_run_id(id);
    cct_make_field(id);
}

/* The last one if none is set. RANK alone is too common a name to trust. */
static const char *rank_variable(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PMI_RANK",
                                            "PALS_RANKID",          "JSM_NAMESPACE_RANK",
                                            "FLUX_TASK_RANK",       "ALPS_APP_PE",
                                            "SLURM_PROCID",         NULL};
    const char *const *variable = variables;
    while (variable[1] && !is_set(*variable))
        variable++;
    return is_set("TORCHELASTIC_RUN_ID") ? "RANK" : *variable;
}

int32_t cct_rank(void)
{
    const char *text = value_of(rank_variable());
    char *end;
    long rank = strtol(text, &end, 10);
    return !*text || *end || rank < 0 || rank > INT32_MAX ? CCT_NO_RANK : (int32_t)rank;
}

/* A batch script and a job of one task have rank 0, and no other ranks. */
bool cct_rank_lacks_run(void)
{
    char id[CCT_RUN_ID_SIZE];
    bool alone = cct_rank() == 0 && (strcmp(rank_variable(), "SLURM_PROCID") == 0 ||
                                     is_one("SLURM_STEP_NUM_TASKS") || is_one("FLUX_JOB_SIZE"));
    return cct_rank() != CCT_NO_RANK && !alone && !given_run_id(id);
}

bool cct_job_has_several_programs(void)
{
    return is_set("OMPI_NUM_APP_CTX") && !is_one("OMPI_NUM_APP_CTX");
}
