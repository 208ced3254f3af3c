/* The profile file's layout. doc/format.md is its specification, and packed.h has version 2. */
#ifndef CCT_FORMAT_FORMAT_H
#define CCT_FORMAT_FORMAT_H

#include "cct/format/frame.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CCT_MAGIC "GPUCCT\r\n"
#define CCT_MERGED_SIGNATURE "merged gpucct profiles"

enum {
    CCT_MAGIC_SIZE = 8,
    CCT_VERSION = 1,
    CCT_BYTE_ORDER = 0x01020304,
    CCT_MAX_TABLES = 30,
    CCT_MAX_LOSSES = 16,
    CCT_ROW_SLOTS = 6,
    CCT_CHUNK_ALIGNMENT = 64,
    CCT_NO_RANK = -1,
};

enum cct_table {
    CCT_STRINGS,
    CCT_PROPERTIES,
    CCT_METRICS,
    CCT_MODULES,
    CCT_FRAMES,
    CCT_TRACES,
    CCT_OPERATIONS,
    CCT_ATTRIBUTES,
    CCT_GAUGES,
    CCT_LAYOUTS,
    CCT_ROWS,
    CCT_FUNCTIONS,
    CCT_CONFIGURATIONS,
    /* The timeline. Readers neither copy nor check it, until they show it. */
    CCT_INTERVALS,
    CCT_SYMBOLS,
    CCT_CALLS,
    CCT_MEMBERS,
    CCT_LOCATIONS,
    CCT_WALL_TIMES,
    CCT_UTILISATION,
    CCT_DURATIONS,
    CCT_ANNOTATIONS,
    CCT_CREATIONS,
    CCT_TABLE_COUNT,
    /* No table: the chunk of a merged profile in which its members lie. */
    CCT_MEMBERS_CHUNK = 32,
};

/*
 * The tables in an order in which a record refers only to earlier tables, or to earlier records of
 * its own. It is that of their numbers, except that the locations follow the strings.
 */
static inline enum cct_table cct_table_at(int place)
{
    if (place == 0 || place > CCT_LOCATIONS)
        return (enum cct_table)place;
    return place == 1 ? CCT_LOCATIONS : (enum cct_table)(place - 1);
}

enum cct_loss {
    CCT_LOSS_DROPPED,
    CCT_LOSS_UNATTRIBUTED,
    CCT_LOSS_DROPPED_RECORDS,
    CCT_LOSS_PARTIAL_UNWINDS,
    CCT_LOSS_SOURCE_FAILURES,
    CCT_LOSS_RANGE_ERRORS,
    CCT_LOSS_UNKNOWN_CALLBACKS,
    CCT_LOSS_TIMELINE_DROPPED,
    CCT_LOSS_LATE_RECORDS,
    CCT_LOSS_COUNT,
};

/* The timeline has its own, so that totals need not read it, and do not suffer from its damage. */
enum cct_checksum {
    CCT_TIMELINE_CHECKSUM,
    CCT_MAIN_CHECKSUM,
    CCT_CHECKSUM_COUNT,
};

struct cct_header {
    char magic[CCT_MAGIC_SIZE];
    uint32_t byte_order;
    uint32_t version;
    uint32_t first_chunk;
    _Atomic uint32_t finished;
    _Atomic uint64_t size;
    uint32_t pid;
    int32_t rank;
    uint64_t start_unix_ns;
    uint64_t start_monotonic_ns;
    _Atomic uint64_t end_monotonic_ns;
    _Atomic uint64_t losses[CCT_MAX_LOSSES];
    _Atomic uint64_t counts[CCT_MAX_TABLES];
    /* Zeros while the profile may change. */
    uint64_t checksums[CCT_CHECKSUM_COUNT];
};

/* Records follow at once. The padding keeps each row in a cache line of its own. */
struct cct_chunk {
    uint32_t table;
    uint32_t record_size;
    uint64_t size;
    uint64_t reserved[6];
};

/* A byte offset into the strings table; 0 is the empty string. */
typedef uint32_t cct_string;

/* An index into the frames table, naming one calling context; 0 is none. */
typedef uint32_t cct_handle;

/* The first handle is a thread slot's root. To programs it stands for the roots of all slots. */
#define CCT_ROOT ((cct_handle)1)

struct cct_property {
    cct_string key;
    cct_string value;
};

enum cct_unit {
    CCT_UNIT_COUNT,
    CCT_UNIT_BYTES,
    CCT_UNIT_NANOSECONDS,
};

enum cct_combine {
    CCT_SUM,
    CCT_MIN,
    CCT_MAX,
    /* Adds like a sum. Its slot lies between the row's level and the row's epoch. */
    CCT_PEAK_SHARE,
};

/* What a minimum or maximum holds until its first value. */
#define CCT_EMPTY_MIN INT64_MAX
#define CCT_EMPTY_MAX INT64_MIN

enum cct_metric_flag {
    CCT_COUNTS_OPERATIONS = 1U << 0U,
    CCT_AWAITS_TIME = 1U << 1U,
    CCT_IS_DEVICE_TIME = 1U << 2U,
};

struct cct_metric {
    cct_string name;
    cct_string description;
    uint16_t unit;
    uint16_t combine;
    uint32_t flags;
};

struct cct_module {
    cct_string path;
    cct_string build_id;
    uint64_t file_size;
    int64_t modified_ns;
};

/* A line of a Python function, as the interpreter names it. The line is 0 if it has none. */
struct cct_location {
    cct_string function;
    cct_string file;
    uint32_t line;
    uint32_t reserved;
};

/* Properties: a Python package that is installed in an unusual place, and a notebook's cell. */
#define CCT_PYTHON_CELL "python_cell."
#define CCT_PYTHON_PACKAGE "python_package"
#define CCT_PYTHON_SOURCE "python_source."

/* A run of frames inserted together. Slot 0's parent is `caller`; a later slot's, the one before.
 */
struct cct_trace {
    cct_handle caller;
    cct_handle first;
    uint32_t key;
    uint32_t slots;
};

/* A trace's key is a checksum of its frames, which lets a reader notice damage to either. */
static inline uint32_t cct_trace_key(const cct_frame *frames, uint32_t count)
{
    uint64_t key = count;
    for (uint32_t i = 0; i < count; i++) {
        key = (key ^ frames[i]) * UINT64_C(0x9E3779B97F4A7C15);
        key ^= key >> 32U;
    }
    return (uint32_t)key;
}

/* Begins a kernel's name that is the mangled type of its functor, and perhaps "/" and its tag's. */
#define CCT_TYPE_PREFIX "_ZTS"

struct cct_operation {
    cct_string placeholder;
    cct_string api;
    /* For a copy, a fill or an allocation, this is the label of its data. */
    cct_string kernel;
    /* The name of what a failed call returned. */
    cct_string error;
};

enum cct_attribute_kind {
    /* A domain's name in the upper half, and a range's or mark's in the lower. */
    CCT_PUSHED_RANGE = 1,
    CCT_STARTED_RANGE,
    CCT_RANGE_MARK,
    /* A call's name in the upper half, and in the lower the context in which it made the node. */
    CCT_GRAPH_NODE_ORIGIN,
    CCT_DEVICE,
    CCT_TRAITS,
    CCT_MEMORY,
    /* The next two name a site: an operation in the upper half, and its context in the lower. */
    /* The allocation that a copy reads, or the one launch that a wait follows. */
    CCT_SOURCE,
    /* The allocation that a copy writes, or that a release ends. */
    CCT_TARGET,
    /* Also a site: the operation that had finished last when a device's gaps began. */
    CCT_PRECEDING,
    CCT_OPENCL_DEVICE,
};

static inline uint64_t cct_halves(uint32_t upper, uint32_t lower)
{
    return (uint64_t)upper << 32U | lower;
}

enum cct_trait {
    CCT_PAGEABLE = 1U << 0U,
    /* From a source that has no device times. */
    CCT_TIMELESS = 1U << 1U,
    /* A launch whose thread's previous GPU call was a launch too. */
    CCT_CHAINED = 1U << 2U,
    /* A call other than a wait that returns only once the device has finished. */
    CCT_BLOCKING = 1U << 3U,
};

/* A CCT_MEMORY value: the Sanitizer API's flags, and above them its permissions and visibility. */
enum {
    CCT_MEMORY_MANAGED = 1U << 1U,
    CCT_PERMISSIONS_SHIFT = 16,
    CCT_VISIBILITY_SHIFT = 24,
    /* Without this, only the flag for managed memory is known. */
    CCT_MEMORY_DESCRIBED = 1U << 30U,
};

/* A set of attributes is a list: this one, and the set `rest`. */
struct cct_attribute {
    uint32_t rest;
    uint32_t kind;
    uint64_t value;
};

/* A level that rises and falls. `epoch` counts the peaks that it has reached. */
struct cct_gauge {
    cct_string name;
    uint32_t attributes;
    _Atomic int64_t level;
    _Atomic int64_t peak;
    _Atomic int64_t epoch;
};

/* Says which metric each slot of a row holds; 0 for none. */
struct cct_layout {
    uint32_t metrics[CCT_ROW_SLOTS];
    uint32_t gauge;
    uint32_t reserved;
};

struct cct_row {
    cct_handle context;
    uint32_t operation;
    uint32_t attributes;
    uint32_t layout;
    _Atomic int64_t slots[CCT_ROW_SLOTS];
};

/* A device function. `key` joins it to the configurations of its name and context. */
struct cct_function {
    cct_string name;
    uint32_t context_id;
    uint64_t key;
    uint32_t id;
    uint32_t module_id;
    uint32_t index;
    uint32_t reserved;
};

/* How a kernel was launched. A grid of 0 stands for all those past the limit. */
struct cct_shape {
    uint32_t grid[3];
    uint32_t block[3];
    /* 0 if neither this nor `shared_bytes` is known. */
    uint32_t registers;
    uint32_t shared_bytes;
};

/*
 * As `shared_bytes`, it says that `grid` and `block` are OpenCL's global and local sizes, both in
 * work-items. The local size is 0 if the driver chose it. UINT32_MAX stands for any greater size
 * too.
 */
#define CCT_WORK_SIZES UINT32_MAX

static inline bool cct_shape_is_opencl(const struct cct_shape *shape)
{
    return shape->registers == 0 && shape->shared_bytes == CCT_WORK_SIZES;
}

struct cct_configuration_key {
    cct_string kernel;
    uint32_t context_id;
    uint64_t function_key;
    struct cct_shape shape;
};

struct cct_configuration {
    struct cct_configuration_key key;
    _Atomic int64_t launches;
    _Atomic int64_t timed;
    _Atomic int64_t ns;
    _Atomic int64_t min_ns;
    _Atomic int64_t max_ns;
};

enum {
    CCT_STEP_BITS = 5,
    CCT_STEPS = 1 << CCT_STEP_BITS,
    /* Enough for any time that is not negative. */
    CCT_OCTAVES = 64 - CCT_STEP_BITS,
};

/*
 * One octave of a histogram of a kernel's device times, in equal steps. Octave 0 has the times
 * from 0 to 31 ns, octave 1 those to 63, octave 2 those to 127, and so on. Records with the same
 * kernel and octave add up.
 */
struct cct_durations {
    cct_string kernel;
    uint32_t octave;
    /* Of these launches, the one that started first; a monotonic start, or 0. */
    _Atomic uint64_t first_start_ns;
    _Atomic int64_t first_ns;
    _Atomic int64_t counts[CCT_STEPS];
};

/* A time's bin, which is its octave times CCT_STEPS plus its step. */
static inline uint32_t cct_duration_bin(uint64_t ns)
{
    uint32_t shift = (uint32_t)(63 - CCT_STEP_BITS - __builtin_clzll(ns | CCT_STEPS));
    return shift * CCT_STEPS + (uint32_t)(ns >> shift);
}

/* The middle of a bin. No time in it differs from that by more than 1/64 of itself. */
static inline int64_t cct_bin_duration(uint32_t bin)
{
    uint32_t shift = bin < CCT_STEPS ? 0 : bin / CCT_STEPS - 1;
    return (int64_t)((uint64_t)(2 * (bin - shift * CCT_STEPS) + 1) << shift >> 1U);
}

/* A call with its device work, further device work, or a range. cct/format/interval.h packs its
 * words. */
struct cct_interval {
    /* A stamp of the kind and the start. */
    _Atomic uint64_t head;
    /* A row, or a range's name. */
    _Atomic uint32_t subject;
    /* A call's length, the index of further work's call, or a range's thread slot. */
    _Atomic uint32_t detail;
    /* A stamp of the device and its start, or a range's domain. */
    _Atomic uint64_t place;
    /* The stream and the device's time, or one more than a closed range's length. */
    _Atomic uint64_t ending;
};

/* The time for which a process has been recorded. Record 1 is the only one. Times are monotonic. */
struct cct_wall_time {
    /* The process's start, or the first moment at which it was not paused; 0 until then. */
    _Atomic uint64_t start_ns;
    /* The sum of the pauses that have begun and ended since. */
    _Atomic uint64_t paused_ns;
    /* When the present pause began, or 0. */
    _Atomic uint64_t paused_since_ns;
    /* A recent moment at which the process was running, or 0. */
    _Atomic uint64_t alive_ns;
};

/* Properties: the options that limit it. The two times are in nanoseconds. */
#define CCT_WINDOW_DELAY "delay_ns"
#define CCT_WINDOW_DURATION "duration_ns"
#define CCT_WINDOW_PROFILER "from_profiler_start"
/* With any of those, this says that the program paused as well. */
#define CCT_PAUSED_BY_PROGRAM "paused_by_program"

enum {
    CCT_BUCKETS = 128
};

/* A device's busy time in equal slices. A record with wider ones replaces its earlier records. */
struct cct_utilisation {
    /* An enum cct_device_api, and the process's index of the device. */
    uint32_t api;
    uint32_t ordinal;
    uint64_t bucket_ns;
    /* The recorded time before `first_ns` in which the host was compiling. */
    uint64_t startup_compile_ns;
    /* Where busy time and gaps begin, as the first bucket does, and where they end; monotonic. */
    uint64_t first_ns;
    _Atomic int64_t last_ns;
    _Atomic int64_t busy_ns[CCT_BUCKETS];
};

/* Only a merged profile has the next four, and a file of names the last three. */
struct cct_member {
    uint64_t offset;
};

enum {
    CCT_MAX_INLINED = 256,
    CCT_MAX_TAIL_CALLS = 16,
};

/* One of a frame's functions. Those inlined into it follow, outermost first. */
struct cct_symbol {
    cct_frame frame;
    cct_string function;
    cct_string file;
    uint32_t line;
    /* 0 if the frame has only its module and offset for a name. */
    uint32_t named;
};

/* A function that ran between two frames, or a frame and a GPU call, and ended in a jump; or none.
 */
struct cct_call {
    cct_frame caller;
    cct_frame callee;
    cct_frame jump;
    cct_string api;
    cct_string function;
    cct_string module;
    uint32_t reserved;
};

enum cct_linkage {
    CCT_UNKNOWN_LINKAGE,
    CCT_EXTERNAL,
    CCT_LOCAL,
    /* A kernel. It is never stored. */
    CCT_DEVICE_CODE,
};

enum cct_annotation_kind {
    /* These are about a symbol: its function's definition; and for its frame, in `text`, the name
     * of all the functions that have that code, or why its debug information was not read. */
    CCT_SYMBOL_DEFINITION = 1,
    CCT_SYMBOL_TWINS,
    CCT_SYMBOL_UNREAD,
    /* These are about a call: its function's definition, and which twin its callee was. */
    CCT_CALL_DEFINITION,
    CCT_CALL_TWIN,
};

/* More about record `subject` of the symbols or the calls. */
struct cct_annotation {
    uint32_t kind;
    uint32_t subject;
    cct_string text;
    cct_string signature;
    cct_string file;
    uint32_t line;
    uint32_t linkage;
    uint32_t reserved;
};

/* A thread that was created in the context `creator` had the context `context`. */
struct cct_creation {
    cct_handle context;
    cct_handle creator;
};

#define CCT_LARGEST_RECORD sizeof(struct cct_utilisation)

static inline uint32_t cct_record_size(enum cct_table table)
{
    static const uint32_t sizes[CCT_TABLE_COUNT] = {
        [CCT_STRINGS] = 1,
        [CCT_PROPERTIES] = sizeof(struct cct_property),
        [CCT_METRICS] = sizeof(struct cct_metric),
        [CCT_MODULES] = sizeof(struct cct_module),
        [CCT_FRAMES] = sizeof(cct_frame),
        [CCT_TRACES] = sizeof(struct cct_trace),
        [CCT_OPERATIONS] = sizeof(struct cct_operation),
        [CCT_ATTRIBUTES] = sizeof(struct cct_attribute),
        [CCT_GAUGES] = sizeof(struct cct_gauge),
        [CCT_LAYOUTS] = sizeof(struct cct_layout),
        [CCT_ROWS] = sizeof(struct cct_row),
        [CCT_FUNCTIONS] = sizeof(struct cct_function),
        [CCT_CONFIGURATIONS] = sizeof(struct cct_configuration),
        [CCT_INTERVALS] = sizeof(struct cct_interval),
        [CCT_SYMBOLS] = sizeof(struct cct_symbol),
        [CCT_CALLS] = sizeof(struct cct_call),
        [CCT_MEMBERS] = sizeof(struct cct_member),
        [CCT_LOCATIONS] = sizeof(struct cct_location),
        [CCT_WALL_TIMES] = sizeof(struct cct_wall_time),
        [CCT_UTILISATION] = sizeof(struct cct_utilisation),
        [CCT_DURATIONS] = sizeof(struct cct_durations),
        [CCT_ANNOTATIONS] = sizeof(struct cct_annotation),
        [CCT_CREATIONS] = sizeof(struct cct_creation),
    };
    return sizes[table];
}

_Static_assert(sizeof(struct cct_header) == 448, "the header's layout is part of the format");
_Static_assert(sizeof(struct cct_chunk) == CCT_CHUNK_ALIGNMENT, "records start on a cache line");
_Static_assert(sizeof(struct cct_row) == CCT_CHUNK_ALIGNMENT, "a row fills one cache line");
_Static_assert(sizeof(struct cct_interval) == 32, "what an operation costs in the timeline");

#endif
