/* Sees the program's own CUPTI clients, such as torch.profiler, before their calls reach CUPTI. */
#ifndef SOURCE_CUPTI_CLIENTS_H
#define SOURCE_CUPTI_CLIENTS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* What a client's call needs for itself. */
enum claim_kind {
    /* Only that no other copy of CUPTI holds the driver. */
    CLAIM_COPY,
    /* The activity records, through the first API. */
    CLAIM_RECORDS,
    /* The one subscription, through the first API. */
    CLAIM_SUBSCRIPTION,
    /* One of multiple subscriptions. */
    CLAIM_SHARE,
    /* A CUPTI that nobody else has used. */
    CLAIM_EVERYTHING,
};

struct cupti_claim {
    enum claim_kind kind;
    const char *function;
    /* The name of the calling module's file. */
    const char *client;
    /* An address in the copy of CUPTI that it calls. */
    uintptr_t copy;
};

/*
 * From now on, `notice` runs on a client's thread before each call that makes a claim. The call
 * then goes on unchanged. Call once, from a constructor.
 */
void clients_watch(void (*notice)(const struct cupti_claim *claim));

/* Call whenever a library starts. */
void clients_notice_library(const struct dl_phdr_info *library);

#endif
