/* A device's identity, as the property that holds it. */
#ifndef CCT_FORMAT_DEVICE_H
#define CCT_FORMAT_DEVICE_H

#include "cct/format/format.h"

#include <stdbool.h>
#include <stdint.h>

/* Each numbers its devices from 0. */
enum cct_device_api {
    CCT_CUDA,
    CCT_OPENCL,
};

enum {
    /* Of one process. */
    CCT_MAX_DEVICES = 256,
    CCT_UUID_SIZE = 16,
    CCT_UUID_LENGTH = 36,
    CCT_DEVICE_NAME_SIZE = 256,
};

struct cct_device {
    enum cct_device_api api;
    uint32_t ordinal;
    /* All 0 if the driver gives none. */
    unsigned char uuid[CCT_UUID_SIZE];
    char name[CCT_DEVICE_NAME_SIZE];
};

static inline enum cct_attribute_kind cct_device_attribute(enum cct_device_api api)
{
    return api == CCT_OPENCL ? CCT_OPENCL_DEVICE : CCT_DEVICE;
}

/* Whose call this is, by its name. */
enum cct_device_api cct_device_api_of(const char *call);

struct cct_device_property {
    char key[sizeof "opencl_device.4294967295"];
    char value[CCT_UUID_LENGTH + 1 + CCT_DEVICE_NAME_SIZE];
};

struct cct_device_property cct_device_property(const struct cct_device *device);

/* False for any other property, and for one that is damaged. */
bool cct_device_parse(struct cct_device *device, const char *key, const char *value);

/* In the usual five groups of lower-case digits; "" if it has none. */
void cct_device_uuid_text(const struct cct_device *device, char text[CCT_UUID_LENGTH + 1]);

#endif
