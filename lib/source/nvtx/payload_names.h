/* The name that an event's payloads give it. A result is in `room`, or lasts for ever. */
#ifndef SOURCE_NVTX_PAYLOAD_NAMES_H
#define SOURCE_NVTX_PAYLOAD_NAMES_H

#include "lib/runtime/ranges/range_list.h"
#include "lib/runtime/ranges/ranges.h"
#include "lib/source/nvtx/payload_abi.h"

struct payloads {
    const struct range_domain *domain;
    const struct payload *at;
    size_t count;
};

/* The last entry that a schema calls the message, or NULL. One that cannot be read is counted. */
const char *payload_message(const struct payloads *payloads, char room[RANGE_NAME_SIZE]);

/* The message, or else the first payload that is a string or has a named schema, or <payload>. */
const char *payload_name(const struct payloads *payloads, char room[RANGE_NAME_SIZE]);

#endif
