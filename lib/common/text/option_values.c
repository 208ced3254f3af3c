/* Holds each amount to its bounds. */
#include "lib/common/text/option_values.h"

#include "lib/common/text/parse.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_DAY (86400000 * NS_PER_MS)

struct amount {
    bool (*parse)(const char *text, uint64_t *value);
    const char *usual;
    uint64_t least;
    uint64_t most;
};

static bool amount_named(const struct amount *amount, const char *text, uint64_t *value)
{
    if (text && amount->parse(text, value) && *value >= amount->least && *value <= amount->most)
        return true;
    amount->parse(amount->usual, value);
    return !text;
}

bool timeline_limit_named(const char *text, uint64_t *bytes)
{
    /* The table's indexes have 32 bits. */
    static const struct amount limit = {parse_size, TIMELINE_LIMIT_DEFAULT, 4096,
                                        UINT64_C(100) << 30U};
    return amount_named(&limit, text, bytes);
}

bool max_contexts_named(const char *text, uint32_t *count)
{
    static const struct amount limit = {parse_count, MAX_CONTEXTS_DEFAULT, 1, 1000000000};
    uint64_t value = 0;
    bool valid = amount_named(&limit, text, &value);
    *count = (uint32_t)value;
    return valid;
}

bool period_named(const char *text, uint32_t *ms)
{
    static const struct amount period = {parse_time, STAGE_PERIOD_DEFAULT, 10 * NS_PER_MS,
                                         NS_PER_DAY};
    uint64_t ns = 0;
    bool valid = amount_named(&period, text, &ns);
    *ms = (uint32_t)(ns / NS_PER_MS);
    return valid;
}

bool delay_named(const char *text, uint64_t *ns)
{
    static const struct amount delay = {parse_time, "0", 0, 365 * NS_PER_DAY};
    return amount_named(&delay, text, ns);
}

bool duration_named(const char *text, uint64_t *ns)
{
    static const struct amount duration = {parse_time, "0", NS_PER_MS, 365 * NS_PER_DAY};
    return amount_named(&duration, text, ns);
}
