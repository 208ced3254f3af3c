/* Reads the launchers' variables, so that ranks share a run with no MPI dependency. */
#include "cct/launcher.h"

#include "cct/format.h"
#include "cct/hash.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

static bool id_from(char id[CCT_JOB_ID_SIZE], const char *variable)
{
    return snprintf(id, CCT_JOB_ID_SIZE, "%s", value_of(variable)) > 0;
}

/*
 * torchrun's default id and address are the same for every job. On one node, its directory of logs
 * is new each time; on several, a batch system's job tells them apart.
 */
static bool torchrun_job(char id[CCT_JOB_ID_SIZE])
{
    char text[CCT_JOB_ID_SIZE];
    const char *log = value_of("TORCHELASTIC_ERROR_FILE");
    const char *attempt = strstr(log, "/attempt_");
    if (!is_set("TORCHELASTIC_RUN_ID"))
        return false;
    if (attempt && is_one("GROUP_WORLD_SIZE"))
        snprintf(text, sizeof text, "%.*s", (int)(attempt - log), log);
    else
        snprintf(text, sizeof text, "%s-%s-%s%s", value_of("MASTER_ADDR"), value_of("MASTER_PORT"),
                 value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID"));
    snprintf(id, CCT_JOB_ID_SIZE, "%s", basename(text));
    return true;
}

/* jsrun's namespace need not differ between batch jobs. */
static bool jsrun_job(char id[CCT_JOB_ID_SIZE])
{
    if (!is_set("JSM_NAMESPACE_RANK") || !is_set("LSB_JOBID") || !is_set("PMIX_NAMESPACE"))
        return false;
    snprintf(id, CCT_JOB_ID_SIZE, "%s-%s", value_of("LSB_JOBID"), value_of("PMIX_NAMESPACE"));
    return true;
}

/* A one-task Slurm step is often an interactive shell, in which each command is its own run. */
static bool slurm_job(char id[CCT_JOB_ID_SIZE])
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *step = getenv("SLURM_STEP_ID");
    if (!job || !step || is_one("SLURM_STEP_NUM_TASKS"))
        return false;
    snprintf(id, CCT_JOB_ID_SIZE, "%s-%s", job, step);
    return true;
}

static bool pmix_is_slurms(void)
{
    static const char prefix[] = "slurm.pmix.";
    return strncmp(value_of("PMIX_NAMESPACE"), prefix, strlen(prefix)) == 0;
}

/* Such a shell has a namespace and a rank too, which would hide those of a launcher inside it. */
static bool pmix_is_a_shells(void)
{
    return pmix_is_slurms() && is_one("SLURM_STEP_NUM_TASKS");
}

/*
 * MPICH's launcher names no job. But each rank has a socket to its node's proxy, and every proxy
 * has the same address of mpiexec among its first arguments.
 */
static bool hydra_job(char id[CCT_JOB_ID_SIZE])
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
        snprintf(id, CCT_JOB_ID_SIZE, "%s", found + sizeof option);
    }
    return found != NULL;
}

/* Launchers that run inside others come first. On a Cray, Slurm sets the id of ALPS too. */
bool cct_job_id(char id[CCT_JOB_ID_SIZE])
{
    return torchrun_job(id) || jsrun_job(id) ||
           (!pmix_is_a_shells() && id_from(id, "PMIX_NAMESPACE")) ||
           id_from(id, "OMPI_MCA_ess_base_jobid") || id_from(id, "PALS_APID") ||
           id_from(id, "I_MPI_HYDRA_UUID") || hydra_job(id) || id_from(id, "MPIRUN_ID") ||
           (!is_one("FLUX_JOB_SIZE") && id_from(id, "FLUX_JOB_ID")) || slurm_job(id) ||
           (!is_set("SLURM_STEP_ID") && id_from(id, "ALPS_APP_ID"));
}

/* The variables with a launcher's rank, its number of ranks, and what it numbers them in; or "". */
struct numbering {
    const char *rank;
    const char *size;
    const char *job;
    const char *step;
};

/*
 * Slurm's if no rank is set. RANK alone is too common a name to trust. Open MPI 4 has 16 bits for a
 * job's id, but gives each mpirun a random key for its transports.
 */
static struct numbering numbering(void)
{
    const struct numbering launchers[] = {
        {is_set("TORCHELASTIC_RUN_ID") ? "RANK" : "", "WORLD_SIZE", "", ""},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE",
         "OMPI_MCA_orte_precondition_transports"},
        {pmix_is_a_shells() ? "" : "PMIX_RANK",
         pmix_is_slurms() ? "SLURM_STEP_NUM_TASKS" : "JSM_NAMESPACE_SIZE", "PMIX_NAMESPACE", ""},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", ""},
        {"PMI_RANK", "PMI_SIZE", "", ""},
        {"PALS_RANKID", "", "PALS_APID", ""},
        {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "", ""},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", ""},
        {"ALPS_APP_PE", is_set("SLURM_STEP_ID") ? "SLURM_STEP_NUM_TASKS" : "", "ALPS_APP_ID", ""},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (is_set(launchers[i].rank))
            return launchers[i];
    }
    return (struct numbering){"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID",
                              "SLURM_STEP_ID"};
}

static int32_t number_in(const char *variable, int32_t otherwise)
{
    const char *text = value_of(variable);
    char *end;
    long number = strtol(text, &end, 10);
    return !*text || *end || number < 0 || number > INT32_MAX ? otherwise : (int32_t)number;
}

int32_t cct_rank(void)
{
    return number_in(numbering().rank, CCT_NO_RANK);
}

uint32_t cct_job_size(void)
{
    return cct_rank() == CCT_NO_RANK ? 0 : (uint32_t)number_in(numbering().size, 0);
}

bool cct_has_other_ranks(void)
{
    if (cct_rank() != 0 || cct_job_size() > 0)
        return cct_rank() > 0 || cct_job_size() > 1;
    /* A batch script has rank 0, and belongs to no step. */
    return strcmp(numbering().rank, "SLURM_PROCID") != 0 || is_set("SLURM_STEP_ID");
}

/* Steps of one task each may be the parts of a launch that only the user's name holds together. */
uint64_t cct_launch_hash(void)
{
    uint64_t hash = cct_hash_string(cct_job_size(), value_of("SLURM_RESTART_COUNT"));
    if (!cct_has_other_ranks())
        return hash;
    hash = cct_hash_string(hash, value_of(numbering().job));
    return cct_hash_string(hash, value_of(numbering().step));
}

bool cct_job_has_several_programs(void)
{
    return is_set("OMPI_NUM_APP_CTX") && !is_one("OMPI_NUM_APP_CTX");
}
