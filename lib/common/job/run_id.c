/* Makes a run's id, and passes it on as one text, so that whoever forwards a part forwards all. */
#include "lib/common/job/run_id.h"

#include "cct/base/clock.h"
#include "cct/base/hash.h"
#include "cct/format/format.h"
#include "lib/common/job/launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

void make_field(char *text)
{
    for (text += strspn(text, NAME_CHARACTERS); *text; text += strspn(text, NAME_CHARACTERS))
        *text = '_';
}

/* Containers repeat clocks and pids, which serve only where a sandbox refuses the call. */
static uint32_t random_number(void)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) != sizeof bits)
        bits = cct_hash_word(cct_now_ns(), (uint64_t)getpid());
    return (uint32_t)bits;
}

int run_id_format_starter(const struct run_id *id, char text[RUN_TEXT_SIZE])
{
    return snprintf(text, RUN_TEXT_SIZE, "%s@%08x:%08x", id->name, id->key, id->starter);
}

void run_id_format(const struct run_id *id, char text[RUN_TEXT_SIZE])
{
    int length = run_id_format_starter(id, text);
    length += sprintf(text + length, ":%x:%" PRIx64, (uint32_t)id->starter_rank, id->joins_at_ns);
    if (id->starter_step)
        sprintf(text + length, ":%x", id->starter_step);
}

static uint64_t next_field(char **text)
{
    return **text ? strtoull(*text + 1, text, 16) : 0;
}

/* A text is ours if we would write it just so. */
static bool inherit(struct run_id *id, const char *given)
{
    char text[RUN_TEXT_SIZE];
    size_t length = strspn(given, NAME_CHARACTERS);
    char *rest = (char *)given + length;
    snprintf(id->name, sizeof id->name, "%.*s", (int)length, given);
    id->key = (uint32_t)next_field(&rest);
    id->starter = (uint32_t)next_field(&rest);
    id->starter_rank = (int32_t)next_field(&rest);
    id->joins_at_ns = next_field(&rest);
    id->starter_step = (uint32_t)next_field(&rest);
    uint32_t step = step_hash();
    id->step = step == id->starter_step ? 0 : step;
    id->is_inherited = true;
    run_id_format(id, text);
    return strcmp(text, given) == 0;
}

/* Launchers put what differs between jobs at the end. The key has what the name leaves out. */
static void start_named(struct run_id *id, const char *name)
{
    size_t length = strlen(name);
    size_t skipped = length < sizeof id->name ? 0 : length - (sizeof id->name - 1);
    memcpy(id->name, name + skipped, length - skipped + 1);
    make_field(id->name);
    id->key = (uint32_t)cct_hash_string(launch_hash(), name) | 1U;
    id->starter = random_number();
    id->starter_rank = launcher_rank();
}

void run_id_init(struct run_id *id, const char *given)
{
    char job[JOB_ID_SIZE];
    if (given && inherit(id, given))
        return;
    *id = (struct run_id){.starter_rank = CCT_NO_RANK, .starter_step = step_hash()};
    uint64_t now_ns = cct_clock_ns(CLOCK_REALTIME);
    if (given || launcher_job_id(job))
        start_named(id, given ? given : job);
    else
        /* gmtime would load the time zone, before a program that means to set it has done so. */
        snprintf(id->name, sizeof id->name, "%" PRIu64 "-%08x",
                 (uint64_t)(now_ns / CCT_NS_PER_SECOND), random_number());
    if (given && !has_other_ranks())
        id->joins_at_ns = now_ns;
}

bool run_id_lacks_job(const struct run_id *id)
{
    return !id->is_inherited && !id->key && has_other_ranks();
}
