/* What has been found out about a run's frames, from its binaries or from stored names. */
#ifndef ANALYSIS_RUN_KNOWN_NAMES_H
#define ANALYSIS_RUN_KNOWN_NAMES_H

#include "cct/format/format.h"
#include "lib/analysis/util/table.h"

/* What tells a function from others of its name. All zero if nothing is known. */
struct definition {
    /* Its mangled symbol, or else its parameters, or "" in a language without overloads. */
    const char *signature;
    /* Where it is defined, or NULL. Only a local function has a line. */
    const char *file;
    uint32_t line;
    enum cct_linkage linkage;
};

struct defined_function {
    const char *name;
    struct definition definition;
};

/* A function that a path has reached, or a kernel. See namesakes.h. */
struct named_function {
    const char *name;
    /* Its module's file name and identity, or NULL. */
    const char *module;
    const char *build;
    struct definition definition;
    /* What it is shown as, once the labels are settled. */
    const char *label;
    /* The rest is set only if it has a namesake. From the first, `next` leads through them all. */
    const char *parameters;
    uint32_t next;
    uint32_t distinctions;
    uint32_t directories;
};

struct function_label {
    const char *label;
    uint32_t is_kernel;
    uint32_t function;
};

struct kernel_symbol {
    const char *symbol;
    uint32_t function;
};

/* A function, and the place in it. `file` is NULL and `line` 0 where they are not known. */
struct source_frame {
    const char *function;
    const char *file;
    uint32_t line;
    /* Its index among the known functions, once a path has reached it. */
    uint32_t index;
    struct definition definition;
};

struct resolved_frame {
    cct_frame frame;
    /* The module's file name, or NULL. */
    const char *module;
    /* Where its source frames are, outermost first. Every one of them has a function. */
    uint32_t first;
    uint32_t count;
    /* False when the only name is "module+0xoffset". */
    bool named;
    /* The module's file could not be read, so a later reader may know more. */
    bool provisional;
    /* It comes from a merged profile or a file of names. */
    bool is_stored;
    /* If its code is that of several functions: what to call it where the caller does not tell. */
    const char *twins;
    /* Why debug information that it has could not be read, or NULL. */
    const char *unread;
};

/* What came next in a stored path: a frame, or else the GPU call `api`. */
struct callee {
    cct_frame frame;
    const char *api;
};

struct tail_caller {
    const char *function;
    /* NULL if only the function's name is known. */
    const char *module;
    /* The frame that its jump would have left as a call, or 0 if it is not known which it took. */
    cct_frame jump;
    struct definition definition;
};

struct resolved_call {
    cct_frame caller;
    struct callee callee;
    /* Where the tail calls between the two are, outermost first. Most have none. */
    uint32_t first;
    uint32_t count;
    bool is_stored;
    /* Which of the callee's twins was called, if it has any and that is known. */
    struct defined_function twin;
};

enum file_detail {
    ONLY_EXPORTS,
    SYMBOL_TABLE,
    DEBUG_INFORMATION,
};

/* A file on the search path. */
struct found_file {
    /* Its build id, or what stands for that. */
    const char *key;
    const char *path;
    enum file_detail detail;
};

/* A file of names only grows, and is replaced when it does. */
struct file_version {
    const char *path;
    uint64_t inode;
    uint64_t size;
};

struct known_names {
    TABLE_OF(struct resolved_frame) frames;
    TABLE_OF(struct source_frame) sources;
    TABLE_OF(struct resolved_call) calls;
    TABLE_OF(struct tail_caller) tail_callers;
    TABLE_OF(struct named_function) functions;
    TABLE_OF(struct function_label) labels;
    TABLE_OF(struct kernel_symbol) kernels;
    bool has_namesakes;
    bool has_new_namesakes;
    bool has_renamed_kernels;
    /* Those whose unread debug information has been warned of. */
    TABLE_OF(struct unread_module { const char *path; }) unread_modules;
    /* Where stored_names.h has looked, and what it has read. */
    TABLE_OF(struct { const char *path; }) directories;
    TABLE_OF(struct file_version) files;
    const char *merged_file;
    /* They are loaded only to be sent to another node, which may lack the binaries of this one. */
    bool are_passed_on;
    uint32_t contexts_when_refreshed;
    /* The modules whose stored names have no lines, and what their files have now. */
    TABLE_OF(struct {
        uint32_t module;
        enum file_detail detail;
    })
    details;
    TABLE_OF(struct found_file) found;
    bool has_searched;
};

#endif
