/*
 * Names that differ only in their numbers, as "step 1" and "step 2" do, are a family. A place in a
 * family that takes many numbers is a counter, and its numbers are replaced.
 */
#ifndef COMMON_TEXT_NUMBERED_H
#define COMMON_TEXT_NUMBERED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What stands for a counter's numbers. It is itself taken for a number. */
#define ANY_NUMBER "<n>"
/* What stands for a whole name, or for all of it after a first word of these letters. */
#define OTHER_NAME "<other>"
#define ASCII_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    /* A set of places has a bit for each. All further numbers share the last. */
    NUMBER_PLACES = 32,
};

#define ALL_PLACES UINT32_MAX

struct name_number {
    /* NULL past the last. */
    const char *start;
    size_t length;
    unsigned place;
};

/* The number after `last`, which for the first is zeroed. */
struct name_number next_number(const char *name, struct name_number last);

/* Whether it has been replaced already, or is known to be a counter's. */
bool is_counter(const char *name, struct name_number number);

/* A hash of all but the numbers. */
uint64_t family_of(const char *name);

/* Copies `name`, with the numbers in `places` replaced. It is cut at a character's end. */
const char *replace_numbers(char *copy, size_t size, const char *name, uint32_t places);

#endif
