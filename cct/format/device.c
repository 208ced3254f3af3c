/*
 * Spells and parses "cuda_device.N" = "UUID NAME". A live reader takes the properties' count after
 * the rows', so it finds the identity that was written before a row. A new table would not give
 * that.
 */
#include "cct/format/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdef"

static const char *const prefixes[] = {
    [CCT_CUDA] = "cuda_device.", [CCT_OPENCL] = "opencl_device."};

enum cct_device_api cct_device_api_of(const char *call)
{
    return strncmp(call, "cl", strlen("cl")) == 0 ? CCT_OPENCL : CCT_CUDA;
}

static bool starts_group(int byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

static void spell_uuid(const unsigned char uuid[CCT_UUID_SIZE], char *text)
{
    for (int byte = 0; byte < CCT_UUID_SIZE; byte++) {
        if (starts_group(byte))
            *text++ = '-';
        *text++ = HEX_DIGITS[uuid[byte] >> 4U];
        *text++ = HEX_DIGITS[uuid[byte] & 0xFU];
    }
    *text = '\0';
}

void cct_device_uuid_text(const struct cct_device *device, char text[CCT_UUID_LENGTH + 1])
{
    static const unsigned char none[CCT_UUID_SIZE];
    text[0] = '\0';
    if (memcmp(device->uuid, none, sizeof none) != 0)
        spell_uuid(device->uuid, text);
}

struct cct_device_property cct_device_property(const struct cct_device *device)
{
    struct cct_device_property property;
    snprintf(property.key, sizeof property.key, "%s%u", prefixes[device->api], device->ordinal);
    spell_uuid(device->uuid, property.value);
    snprintf(property.value + CCT_UUID_LENGTH, sizeof property.value - CCT_UUID_LENGTH, " %.*s",
             CCT_DEVICE_NAME_SIZE - 1, device->name);
    return property;
}

static bool parse_key(struct cct_device *device, const char *key)
{
    device->api = key[0] == prefixes[CCT_OPENCL][0] ? CCT_OPENCL : CCT_CUDA;
    size_t length = strlen(prefixes[device->api]);
    if (strncmp(key, prefixes[device->api], length) != 0)
        return false;
    const char *number = key + length;
    size_t digits = strspn(number, "0123456789");
    unsigned long long ordinal = strtoull(number, NULL, 10);
    device->ordinal = (uint32_t)ordinal;
    return digits > 0 && !number[digits] && ordinal < UINT32_MAX;
}

bool cct_device_parse(struct cct_device *device, const char *key, const char *value)
{
    if (!parse_key(device, key))
        return false;
    for (int byte = 0; byte < CCT_UUID_SIZE; byte++, value += 2) {
        if ((starts_group(byte) && *value++ != '-') || strspn(value, HEX_DIGITS) < 2)
            return false;
        device->uuid[byte] = (unsigned char)strtoul((char[]){value[0], value[1], '\0'}, NULL, 16);
    }
    if (*value++ != ' ')
        return false;
    snprintf(device->name, sizeof device->name, "%.*s", CCT_DEVICE_NAME_SIZE - 1, value);
    return true;
}
