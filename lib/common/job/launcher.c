/* Reads the launchers' variables, so that ranks share a run with no MPI dependency. */
#include "lib/common/job/launcher.h"

#include "cct/base/hash.h"
#include "cct/format/format.h"
#include "lib/common/text/parse.h"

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

static int32_t number_in(const char *variable, int32_t otherwise)
{
    uint64_t number;
    return parse_count(value_of(variable), &number) && number <= INT32_MAX ? (int32_t)number
                                                                           : otherwise;
}

static bool is_one(const char *variable)
{
    return number_in(variable, 0) == 1;
}

static bool id_from(char id[JOB_ID_SIZE], const char *variable)
{
    return snprintf(id, JOB_ID_SIZE, "%s", value_of(variable)) > 0;
}

/*
 * torchrun's default id and address are the same for every job. On one node, its directory of logs
 * is new each time; on several, a batch system's job tells them apart.
 */
static bool torchrun_job(char id[JOB_ID_SIZE])
{
    char text[JOB_ID_SIZE];
    const char *log = value_of("TORCHELASTIC_ERROR_FILE");
    const char *attempt = strstr(log, "/attempt_");
    if (!is_set("TORCHELASTIC_RUN_ID"))
        return false;
    if (attempt && is_one("GROUP_WORLD_SIZE"))
        snprintf(text, sizeof text, "%.*s", (int)(attempt - log), log);
    else
        snprintf(text, sizeof text, "%s-%s-%s%s", value_of("MASTER_ADDR"), value_of("MASTER_PORT"),
                 value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID"));
    snprintf(id, JOB_ID_SIZE, "%s", basename(text));
    return true;
}

/* jsrun's namespace need not differ between batch jobs. */
static bool jsrun_job(char id[JOB_ID_SIZE])
{
    if (!is_set("JSM_NAMESPACE_RANK") || !is_set("LSB_JOBID") || !is_set("PMIX_NAMESPACE"))
        return false;
    snprintf(id, JOB_ID_SIZE, "%s-%s", value_of("LSB_JOBID"), value_of("PMIX_NAMESPACE"));
    return true;
}

/* A one-task Slurm step is often an interactive shell, in which each command is its own run. */
static bool slurm_job(char id[JOB_ID_SIZE])
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *step = getenv("SLURM_STEP_ID");
    if (!job || !step || is_one("SLURM_STEP_NUM_TASKS"))
        return false;
    snprintf(id, JOB_ID_SIZE, "%s-%s", job, step);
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
static bool hydra_job(char id[JOB_ID_SIZE])
{
    static const char option[] = "--control-port";
    int socket = number_in("PMI_FD", -1);
    struct ucred proxy;
    if (socket < 0 ||
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &proxy, &(socklen_t){sizeof proxy}) != 0)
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
        snprintf(id, JOB_ID_SIZE, "%s", found + sizeof option);
    }
    return found != NULL;
}

/* Launchers that run inside others come first. */
static bool job_inside_slurm(char id[JOB_ID_SIZE])
{
    return torchrun_job(id) || jsrun_job(id) ||
           (!pmix_is_a_shells() && id_from(id, "PMIX_NAMESPACE")) ||
           id_from(id, "OMPI_MCA_ess_base_jobid") || id_from(id, "PALS_APID") ||
           id_from(id, "I_MPI_HYDRA_UUID") || hydra_job(id) || id_from(id, "MPIRUN_ID") ||
           (!is_one("FLUX_JOB_SIZE") && id_from(id, "FLUX_JOB_ID"));
}

/* On a Cray, Slurm sets the id of ALPS too. */
bool launcher_job_id(char id[JOB_ID_SIZE])
{
    return job_inside_slurm(id) || slurm_job(id) ||
           (!is_set("SLURM_STEP_ID") && id_from(id, "ALPS_APP_ID"));
}

/* Many launchers set PMI's variables. It was Slurm only if its step has as many tasks. */
static bool pmi_job(char id[JOB_ID_SIZE])
{
    return job_inside_slurm(id) ||
           (number_in("PMI_SIZE", 0) == number_in("SLURM_STEP_NUM_TASKS", -1) && slurm_job(id));
}

/* Each node may have its own name for the master. */
static bool torchrun_step(char id[JOB_ID_SIZE])
{
    if (is_one("GROUP_WORLD_SIZE"))
        return torchrun_job(id);
    return snprintf(id, JOB_ID_SIZE, "%s-%s-%s", value_of("MASTER_PORT"),
                    value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID")) > 0;
}

/* The variables with a launcher's rank, its number of ranks, and what it numbers them in; or "". */
struct numbering {
    const char *rank;
    const char *size;
    const char *job;
    const char *step;
    /* Where no two variables name that. */
    bool (*find_step)(char id[JOB_ID_SIZE]);
};

/*
 * Slurm's if no rank is set. RANK alone is too common a name to trust. Open MPI 4 has 16 bits for a
 * job's id, but gives each mpirun a random key for its transports.
 */
static struct numbering numbering(void)
{
    const struct numbering launchers[] = {
        {is_set("TORCHELASTIC_RUN_ID") ? "RANK" : "", "WORLD_SIZE", "", "", torchrun_step},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE",
         "OMPI_MCA_orte_precondition_transports", NULL},
        {pmix_is_a_shells() ? "" : "PMIX_RANK",
         pmix_is_slurms() ? "SLURM_STEP_NUM_TASKS" : "JSM_NAMESPACE_SIZE", "PMIX_NAMESPACE", "",
         jsrun_job},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", "", NULL},
        {"PMI_RANK", "PMI_SIZE", "", "", pmi_job},
        {"PALS_RANKID", "", "PALS_APID", "", NULL},
        {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "", "", jsrun_job},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", "", NULL},
        {"ALPS_APP_PE", is_set("SLURM_STEP_ID") ? "SLURM_STEP_NUM_TASKS" : "", "ALPS_APP_ID", "",
         NULL},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (is_set(launchers[i].rank))
            return launchers[i];
    }
    return (struct numbering){"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID",
                              "SLURM_STEP_ID", NULL};
}

int32_t launcher_rank(void)
{
    return number_in(numbering().rank, CCT_NO_RANK);
}

uint32_t launcher_job_size(void)
{
    return launcher_rank() == CCT_NO_RANK ? 0 : (uint32_t)number_in(numbering().size, 0);
}

bool has_other_ranks(void)
{
    struct numbering launcher = numbering();
    int32_t rank = number_in(launcher.rank, CCT_NO_RANK);
    int32_t size = number_in(launcher.size, 0);
    if (rank != 0)
        return rank > 0;
    if (size > 0)
        return size > 1;
    /* A batch script has rank 0, and belongs to no step. */
    return strcmp(launcher.rank, "SLURM_PROCID") != 0 || is_set("SLURM_STEP_ID");
}

uint32_t step_hash(void)
{
    struct numbering launcher = numbering();
    char id[JOB_ID_SIZE];
    if (!has_other_ranks())
        return 0;
    if (launcher.find_step && launcher.find_step(id))
        return (uint32_t)cct_hash_string(0, id) | 1U;
    uint64_t hash = cct_hash_string(0, value_of(launcher.job));
    return is_set(launcher.job) || is_set(launcher.step)
               ? (uint32_t)cct_hash_string(hash, value_of(launcher.step)) | 1U
               : 0;
}

/*
 * Steps of one task each may be the parts of a launch that only the user's name holds together, but
 * batch jobs are not. Ranks that were started through ssh do not know their batch job.
 */
uint64_t launch_hash(void)
{
    static const char *const batch_jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL};
    uint64_t hash = cct_hash_string(launcher_job_size(), value_of("SLURM_RESTART_COUNT"));
    bool is_alone = !has_other_ranks();
    for (const char *const *job = batch_jobs; is_alone && *job; job++)
        hash = cct_hash_string(hash, value_of(*job));
    return cct_hash_word(hash, step_hash());
}

bool job_has_several_programs(void)
{
    return is_set("OMPI_NUM_APP_CTX") && !is_one("OMPI_NUM_APP_CTX");
}
