/* Reads the launchers' variables, so that ranks share a run with no MPI dependency. */
#include "lib/common/job/launcher.h"

#include "cct/base/hash.h"
#include "cct/format/format.h"
#include "lib/common/text/parse.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Each text names a variable, and any field may be NULL. */
struct launcher {
    /* Its variables count only if this holds. */
    bool (*applies)(void);
    /* The job's id, or else the way to find that. */
    const char *job;
    bool (*find_job)(char id[JOB_ID_SIZE]);
    /* Of the launchers whose rank is set, the one with the least order gives the rest. */
    int order;
    const char *rank;
    const char *size;
    /* What it numbers its ranks in, unless `find_step` tells. */
    const char *step[2];
    bool (*find_step)(char id[JOB_ID_SIZE]);
};

/* "" if it is not set. */
static const char *value_of(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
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

/* RANK alone is too common a name to trust. */
static bool is_torchrun(void)
{
    return is_set("TORCHELASTIC_RUN_ID");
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
    if (attempt && is_one("GROUP_WORLD_SIZE"))
        snprintf(text, sizeof text, "%.*s", (int)(attempt - log), log);
    else
        snprintf(text, sizeof text, "%s-%s-%s%s", value_of("MASTER_ADDR"), value_of("MASTER_PORT"),
                 value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID"));
    snprintf(id, JOB_ID_SIZE, "%s", basename(text));
    return true;
}

/* Each node may have its own name for the master. */
static bool torchrun_step(char id[JOB_ID_SIZE])
{
    if (is_one("GROUP_WORLD_SIZE"))
        return torchrun_job(id);
    return snprintf(id, JOB_ID_SIZE, "%s-%s-%s", value_of("MASTER_PORT"),
                    value_of("TORCHELASTIC_RUN_ID"), value_of("SLURM_JOB_ID")) > 0;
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

static bool in_slurm_step(void)
{
    return is_set("SLURM_STEP_ID");
}

static bool outside_slurm_step(void)
{
    return !in_slurm_step();
}

static bool pmix_is_not_slurms(void)
{
    static const char prefix[] = "slurm.pmix.";
    return strncmp(value_of("PMIX_NAMESPACE"), prefix, strlen(prefix)) != 0;
}

/* A one-task step's shell has a namespace and a rank, which would hide a launcher's inside it. */
static bool pmix_is_slurms(void)
{
    return !pmix_is_not_slurms() && !is_one("SLURM_STEP_NUM_TASKS");
}

static bool flux_job(char id[JOB_ID_SIZE])
{
    return !is_one("FLUX_JOB_SIZE") && id_from(id, "FLUX_JOB_ID");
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

static bool pmi_step(char id[JOB_ID_SIZE]);

/* The first that names a job gives its id, so launchers that run inside others come first. */
/* clang-format off */
static const struct launcher launchers[] = {
    /* torchrun */
    {.applies = is_torchrun, .find_job = torchrun_job,
     .order = 10, .rank = "RANK", .size = "WORLD_SIZE", .find_step = torchrun_step},
    /* jsrun */
    {.find_job = jsrun_job,
     .order = 70, .rank = "JSM_NAMESPACE_RANK", .size = "JSM_NAMESPACE_SIZE",
     .find_step = jsrun_job},
    /* PMIx under srun, and under any other launcher */
    {.applies = pmix_is_slurms, .job = "PMIX_NAMESPACE",
     .order = 30, .rank = "PMIX_RANK", .size = "SLURM_STEP_NUM_TASKS", .step = {"PMIX_NAMESPACE"},
     .find_step = jsrun_job},
    {.applies = pmix_is_not_slurms, .job = "PMIX_NAMESPACE",
     .order = 30, .rank = "PMIX_RANK", .size = "JSM_NAMESPACE_SIZE", .step = {"PMIX_NAMESPACE"},
     .find_step = jsrun_job},
    /* Open MPI. Version 4 has 16 bits for a job's id, but a random key for each mpirun. */
    {.job = "OMPI_MCA_ess_base_jobid",
     .order = 20, .rank = "OMPI_COMM_WORLD_RANK", .size = "OMPI_COMM_WORLD_SIZE",
     .step = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    /* PALS */
    {.job = "PALS_APID",
     .order = 60, .rank = "PALS_RANKID", .step = {"PALS_APID"}},
    /* Intel MPI, whose ranks are PMI's */
    {.job = "I_MPI_HYDRA_UUID"},
    /* MPICH, and the ranks of whatever else speaks PMI */
    {.find_job = hydra_job,
     .order = 50, .rank = "PMI_RANK", .size = "PMI_SIZE", .find_step = pmi_step},
    /* MVAPICH */
    {.job = "MPIRUN_ID",
     .order = 40, .rank = "MV2_COMM_WORLD_RANK", .size = "MV2_COMM_WORLD_SIZE",
     .step = {"MPIRUN_ID"}},
    /* Flux */
    {.find_job = flux_job,
     .order = 80, .rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE", .step = {"FLUX_JOB_ID"}},
    /* Slurm */
    {.find_job = slurm_job,
     .order = 100, .rank = "SLURM_PROCID", .size = "SLURM_STEP_NUM_TASKS",
     .step = {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    /* ALPS, and Slurm on a Cray, which sets its variables too */
    {.applies = outside_slurm_step, .job = "ALPS_APP_ID",
     .order = 90, .rank = "ALPS_APP_PE", .step = {"ALPS_APP_ID"}},
    {.applies = in_slurm_step,
     .order = 90, .rank = "ALPS_APP_PE", .size = "SLURM_STEP_NUM_TASKS", .step = {"ALPS_APP_ID"}},
};
/* clang-format on */

#define LAUNCHERS_END (launchers + sizeof launchers / sizeof *launchers)

static bool applies(const struct launcher *launcher)
{
    return !launcher->applies || launcher->applies();
}

static bool names_job(const struct launcher *launcher, char id[JOB_ID_SIZE])
{
    return applies(launcher) &&
           (launcher->find_job ? launcher->find_job(id) : id_from(id, launcher->job));
}

bool launcher_job_id(char id[JOB_ID_SIZE])
{
    for (const struct launcher *at = launchers; at < LAUNCHERS_END; at++) {
        if (names_job(at, id))
            return true;
    }
    return false;
}

/* Many launchers set PMI's variables. It was Slurm only if its step has as many tasks. */
static bool pmi_step(char id[JOB_ID_SIZE])
{
    for (const struct launcher *at = launchers; at->find_job != slurm_job; at++) {
        if (names_job(at, id))
            return true;
    }
    return number_in("PMI_SIZE", 0) == number_in("SLURM_STEP_NUM_TASKS", -1) && slurm_job(id);
}

/* The launcher that gives the rank, or one that has no variables. */
static const struct launcher *find_rank(void)
{
    static const struct launcher none = {.order = INT_MAX};
    const struct launcher *best = &none;
    for (const struct launcher *at = launchers; at < LAUNCHERS_END; at++) {
        if (at->order < best->order && is_set(at->rank) && applies(at))
            best = at;
    }
    return best;
}

int32_t launcher_rank(void)
{
    return number_in(find_rank()->rank, CCT_NO_RANK);
}

uint32_t launcher_job_size(void)
{
    return launcher_rank() == CCT_NO_RANK ? 0 : (uint32_t)number_in(find_rank()->size, 0);
}

bool has_other_ranks(void)
{
    int32_t rank = launcher_rank();
    if (rank != 0)
        return rank > 0;
    uint32_t size = launcher_job_size();
    if (size > 0)
        return size > 1;
    /* A batch script has rank 0, and belongs to no step. */
    return find_rank()->find_job != slurm_job || in_slurm_step();
}

uint32_t step_hash(void)
{
    const struct launcher *launcher = find_rank();
    char id[JOB_ID_SIZE];
    if (!has_other_ranks())
        return 0;
    if (launcher->find_step && launcher->find_step(id))
        return (uint32_t)cct_hash_string(0, id) | 1U;
    uint64_t hash = cct_hash_string(0, value_of(launcher->step[0]));
    return is_set(launcher->step[0]) || is_set(launcher->step[1])
               ? (uint32_t)cct_hash_string(hash, value_of(launcher->step[1])) | 1U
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
