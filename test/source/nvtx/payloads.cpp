/* Runs the scenario of NVTX's payload extension that its first argument names. */
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtMem.h>
#include <nvtx3/nvToolsExtPayload.h>

#include <dlfcn.h>
#include <initializer_list>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STEP __attribute__((noinline, optimize("no-optimize-sibling-calls")))
#define TYPE(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
#define MESSAGE FLAG(EVENT_MESSAGE)

using entries = std::initializer_list<nvtxPayloadSchemaEntry_t>;
using payloads = std::initializer_list<nvtxPayloadData_t>;

static const uint64_t STATIC_ID = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START;
static int repeats;

static nvtxDomainHandle_t comm()
{
    return nvtxDomainCreateA("comm");
}

static nvtxPayloadSchemaEntry_t entry(uint64_t type, uint64_t flags = 0, uint64_t detail = 0,
                                      uint64_t offset = 0)
{
    return {flags, type, "entry", nullptr, detail, offset};
}

/* The members that the mask leaves out hold nonsense, as they do in Python's nvtx. */
static nvtxPayloadSchemaAttr_t attributes(const entries &list)
{
    nvtxPayloadSchemaAttr_t made;
    memset(&made, 1, sizeof made);
    made.fieldMask = FIELD(TYPE) | FIELD(ENTRIES) | FIELD(NUM_ENTRIES);
    made.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
    made.entries = list.begin();
    made.numEntries = list.size();
    return made;
}

static uint64_t schema(entries list, void (*change)(nvtxPayloadSchemaAttr_t &) = nullptr,
                       nvtxDomainHandle_t domain = nullptr)
{
    nvtxPayloadSchemaAttr_t made = attributes(list);
    if (change)
        change(made);
    uint64_t id = nvtxPayloadSchemaRegister(domain, &made);
    EXPECT(made.fieldMask & FIELD(SCHEMA_ID) ? id == made.schemaId
                                             : id >= NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START);
    return id;
}

#define WITH(field, member, value)                                                                 \
    [](nvtxPayloadSchemaAttr_t &made) { made.fieldMask |= FIELD(field), made.member = value; }
#define DYNAMIC WITH(TYPE, type, NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC)

template <typename Value> static nvtxPayloadData_t data(uint64_t id, const Value &value)
{
    return {id, sizeof value, &value};
}

/* Valid until the next call. */
static const nvtxPayloadData_t *named(const char *text)
{
    static const uint64_t id =
        schema({entry(TYPE(CSTRING), MESSAGE | FLAG(ARRAY_ZERO_TERMINATED))}, DYNAMIC);
    static nvtxPayloadData_t made;
    made = {id, strlen(text) + 1, text};
    return &made;
}

static const nvtxEventAttributes_t *event(const char *text, const nvtxPayloadData_t *payload = 0)
{
    static nvtxEventAttributes_t made;
    made = {NVTX_VERSION, sizeof made};
    made.messageType = text ? NVTX_MESSAGE_TYPE_ASCII : NVTX_MESSAGE_UNKNOWN;
    made.message.ascii = text;
    made.payloadType = payload ? NVTX_PAYLOAD_TYPE_EXT : 0;
    made.reserved0 = 1;
    made.payload.ullValue = (uintptr_t)payload;
    return &made;
}

static void inside(payloads list, nvtxDomainHandle_t domain = nullptr)
{
    EXPECT(nvtxRangePushPayload(domain, list.begin(), list.size()) == 0);
    operation();
    EXPECT(nvtxRangePopPayload(domain, nullptr, 0) == 0);
}

static void inside(const nvtxEventAttributes_t *attributes)
{
    nvtxRangePushEx(attributes);
    operation();
    nvtxRangePop();
}

/* Any read past these bytes faults. */
static char *before_a_hole(size_t size)
{
    size_t page = getpagesize();
    char *pages = (char *)mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
    return (char *)memset(pages + page - size, 'x', size);
}

STEP void communicators()
{
    EXPECT(nvtxDomainIsEnabled(comm()) && nvtxDomainIsEnabled(nullptr));
    for (int rank = 0; rank < 2; rank++) {
        nvtxDomainRangePushEx(comm(), event("init"));
        operation();
        nvtxPayloadData_t payload =
            data(schema({entry(TYPE(INT))}, WITH(SCHEMA_ID, schemaId, STATIC_ID), comm()), rank);
        nvtxRangePopPayload(comm(), &payload, 1);
    }
    inside(event("step"));
}

STEP void mixed()
{
    nvtxRangeId_t first = nvtxRangeStartPayload(comm(), named("first"), 1);
    nvtxRangeId_t second = nvtxRangeStartA("second");
    EXPECT(nvtxRangePushA("outer") == 0);
    EXPECT(nvtxRangePushPayload(comm(), named("io"), 1) == 0);
    EXPECT(nvtxRangePushPayload(nullptr, named("inner"), 1) == 1);
    operation();
    EXPECT(nvtxRangePop() == 1);
    nvtxDomainRangeEnd(comm(), first);
    operation();
    EXPECT(nvtxRangePopPayload(nullptr, named("too late"), 1) == 0);
    EXPECT(nvtxDomainRangePop(comm()) == 0);
    nvtxRangeEndPayload(nullptr, second, nullptr, 0);
    operation();
}

STEP void marks()
{
    nvtxRangePushA("step");
    for (volatile int i = 0; i < 3; i = i + 1)
        nvtxMarkPayload(comm(), named("tick"), 1);
    nvtxRangePop();
    nvtxDomainMarkEx(nullptr, event(nullptr, named("attached")));
}

STEP void forms()
{
    uint64_t pointer = schema({entry(TYPE(CSTRING), MESSAGE)});
    inside({data(pointer, +"pointer")});
    inside({data(schema({entry(TYPE(NVTX_REGISTERED_STRING_HANDLE), MESSAGE)}),
                 nvtxDomainRegisterStringA(nullptr, "registered"))});
    inside({data(schema({entry(TYPE(CSTRING), MESSAGE, 4)}), "fullness")});
    inside({data(schema({entry(TYPE(CSTRING_UTF8), MESSAGE, 8)}), "ended\0x")});

    struct {
        short length;
        char text[10];
    } counted = {7, "counted!"};
    inside({data(
        schema({entry(TYPE(SHORT)), entry(TYPE(CSTRING), MESSAGE | FLAG(ARRAY_LENGTH_INDEX), 0)},
               DYNAMIC),
        counted)});
    inside({data(schema({entry(TYPE(CSTRING), MESSAGE | FLAG(ARRAY_LENGTH_PAYLOAD_INDEX), 1)},
                        DYNAMIC),
                 "apartment"),
            data(TYPE(UINT32), 5)});
    inside({{NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED, 5, "referenced"}, data(pointer, +"referenced")});

    inside({data(schema({entry(TYPE(CSTRING_UTF16), MESSAGE | FLAG(ARRAY_ZERO_TERMINATED))}),
                 u"Größe 😀")});
    uint64_t wide = schema({entry(TYPE(CSTRING_UTF32), MESSAGE | FLAG(DEEP_COPY))});
    inside({data(wide, +U"Ω😀\xD800 is invalid")});
    static char32_t long_name[5000];
    for (char32_t &unit : long_name)
        unit = U'é';
    inside({data(wide, +long_name)});
}

STEP void layouts()
{
    const nvtxPayloadSchemaEntry_t text = entry(TYPE(CSTRING), MESSAGE);
    struct {
        char flag;
        short sizes[3];
        float share;
        const char *name;
    } aligned = {1, {}, 1, "aligned"};
    inside({data(schema({entry(TYPE(CHAR)), entry(TYPE(INT16), FLAG(ARRAY_FIXED_SIZE), 3),
                         entry(TYPE(FLOAT)), text}),
                 aligned)});

    struct __attribute__((packed)) {
        char flag;
        const char *name;
    } packed = {1, "packed"};
    inside({data(schema({entry(TYPE(BYTE)), text}, WITH(ALIGNMENT, packAlign, 1)), packed)});

    const char *placed[] = {"", "", "placed"};
    inside(
        {data(schema({entry(999), entry(TYPE(CSTRING), MESSAGE, 0, 2 * sizeof(char *))}), placed)});

    nvtxPayloadEnum_t value = {"sum", 0};
    nvtxPayloadEnumAttr_t choice = {NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                        NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                        NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
                                    nullptr, &value, 1, sizeof(int)};
    struct {
        char flag;
        struct {
            double time;
            char unit;
        } inner;
        int operation;
        char name[16];
    } outer = {1, {1, 1}, 1, "after nested"};
    inside({data(schema({entry(TYPE(CHAR)), entry(schema({entry(TYPE(DOUBLE)), entry(TYPE(CHAR))})),
                         entry(nvtxPayloadEnumRegister(nullptr, &choice)),
                         entry(TYPE(CSTRING), MESSAGE, 16)}),
                 outer)});

    const char *nested[] = {"", "", "nested"};
    inside(
        {data(schema({entry(TYPE(ADDRESS)), entry(schema({entry(TYPE(SIZE)), text}))}), nested)});

    struct {
        int count;
        short values[3];
        char label[4];
        char name[16];
    } arrays = {3, {1, 0, 1}, "abc", "after arrays"};
    inside({data(schema({entry(TYPE(INT)), entry(TYPE(SHORT), FLAG(ARRAY_LENGTH_INDEX), 0),
                         entry(TYPE(CSTRING), FLAG(ARRAY_ZERO_TERMINATED)),
                         entry(TYPE(CSTRING), MESSAGE | FLAG(ARRAY_ZERO_TERMINATED))},
                        DYNAMIC),
                 arrays)});

    const char *unsized = "unsized";
    inside({{schema({text}), SIZE_MAX, &unsized}});
}

STEP void choices()
{
    const nvtxPayloadSchemaEntry_t text = entry(TYPE(CSTRING), MESSAGE);
    const char *two[] = {"first entry", "last entry"};
    inside({data(schema({text, text}), two)});
    inside({*named("first payload"), *named("last payload"), data(TYPE(INT), 1)});
    inside(event("own", named("attached")));
    inside(event(nullptr, named("attached")));

    nvtxPayloadData_t titled =
        data(schema({entry(TYPE(INT))}, WITH(NAME, name, "schema")), repeats);
    inside({data(TYPE(INT), 1), titled});
    inside(event(nullptr, &titled));
    inside({{TYPE(CSTRING), SIZE_MAX, "bare"}});
    inside({{TYPE(CSTRING_UTF16), 16, u"measured out"}});
    inside({});

    uint64_t id = schema({text}, WITH(SCHEMA_ID, schemaId, STATIC_ID));
    inside({data(id, +"not registered here")}, comm());
    schema({entry(TYPE(CSTRING), MESSAGE, 8)}, WITH(SCHEMA_ID, schemaId, STATIC_ID), comm());
    inside({data(id, "its own")}, comm());
    inside({data(id, +"static")});
    schema({entry(TYPE(CSTRING), MESSAGE, 5)}, WITH(SCHEMA_ID, schemaId, STATIC_ID));
    inside({data(id, "again")});
}

/* Their slots have the numbers of the payload extension's. */
STEP void other_extensions()
{
    nvtxRangePushA("step");
    nvtxCounterAttr_t counter = {sizeof counter, TYPE(INT64), "queue"};
    uint64_t id = nvtxCounterRegister(nullptr, &counter);
    nvtxCounterSampleInt64(nullptr, id, 1);
    nvtxCounterSampleFloat64(nullptr, id, 1);
    nvtxCounterSample(nullptr, id, &id, sizeof id);
    nvtxCounterSampleNoValue(nullptr, id, 0);
    nvtxMemHeapReset(nullptr, nullptr);
    nvtxMemRegionsRegister(nullptr, nullptr);
    nvtxMemRegionsResize(nullptr, nullptr);
    operation();
    nvtxRangePopPayload(nullptr, nullptr, 0);
    operation();
}

/* As in NCCL up to 2.21. */
STEP void early_release()
{
    void *tool = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
    auto initialize =
        (NvtxExtInitializeInjectionFunc_t)dlsym(tool, "InitializeInjectionNvtxExtension");
    intptr_t *slots = (intptr_t *)before_a_hole(2 * sizeof *slots);
    nvtxExtModuleSegment_t segment = {0, 2, slots};
    nvtxExtModuleInfo_t module = {NVTX_VERSION, sizeof module, NVTX_EXT_PAYLOAD_MODULEID, 0x0103, 1,
                                  &segment};
    EXPECT(initialize && initialize(&module));

    entries list = {entry(TYPE(CSTRING), MESSAGE, 6)};
    nvtxPayloadSchemaAttr_t made = attributes(list);
    uint64_t id = ((nvtxPayloadSchemaRegister_impl_fntype)slots[0])(nullptr, &made);
    nvtxPayloadData_t payload = data(id, "early");
    inside(event(nullptr, &payload));
}

STEP void deferred()
{
    nvtxEventSubmit(nullptr, named("past"), 1);
    nvtxEventBatch_t batch = {};
    nvtxEventBatchSubmit(nullptr, &batch);
    operation();
}

STEP void wrong_schemas()
{
    char *letters = before_a_hole(8);
    for (nvtxPayloadSchemaEntry_t wrong :
         {entry(TYPE(CSTRING), MESSAGE), entry(TYPE(NVTX_REGISTERED_STRING_HANDLE), MESSAGE),
          entry(TYPE(CSTRING), MESSAGE, 9), entry(TYPE(CSTRING), MESSAGE, 1, -1),
          entry(TYPE(CSTRING), MESSAGE | FLAG(ARRAY_ZERO_TERMINATED)), entry(TYPE(INT), MESSAGE)})
        inside({{schema({wrong}), 8, letters}});
    inside({data(schema({entry(TYPE(CSTRING), MESSAGE)}, WITH(NAME, name, (char *)64)), letters)});
    inside({{schema({entry(TYPE(CSTRING), MESSAGE, 99)}), SIZE_MAX, letters}});

    EXPECT(nvtxPayloadSchemaRegister(nullptr, nullptr) == 0);
    EXPECT(nvtxPayloadEnumRegister(nullptr, nullptr) == 0);
    nvtxPayloadSchemaAttr_t made = attributes({});
    made.numEntries = 1;
    for (char *place : {(char *)nullptr, letters}) {
        made.entries = (nvtxPayloadSchemaEntry_t *)place;
        EXPECT(nvtxPayloadSchemaRegister(nullptr, &made) == 0);
    }
    operation();
}

static uint64_t one_of(std::initializer_list<uint64_t> values)
{
    return values.begin()[random() % values.size()];
}

static uint64_t odd_number()
{
    return one_of({0, 0, 0, 1, 2, (uint64_t)random() % 70, 1ULL << 62, 1ULL << 63, UINT64_MAX});
}

STEP void random_schemas()
{
    const size_t room = 64;
    char *bytes = before_a_hole(room);
    uint64_t id = 0;
    for (int i = 0; i < 4000; i++) {
        nvtxPayloadSchemaEntry_t list[200];
        nvtxPayloadSchemaAttr_t made = {(uint64_t)random() | attributes({}).fieldMask,
                                        bytes + random() % room,
                                        one_of({1, 1, 1, 2, 2, 2, 3, 77}),
                                        0,
                                        list,
                                        one_of({0, 1, 1, 2, 2, 3, 5, 200}),
                                        odd_number(),
                                        odd_number(),
                                        one_of({0, 5, STATIC_ID})};
        for (size_t e = 0; e < made.numEntries; e++)
            list[e] = entry(
                one_of({TYPE(CSTRING) + (uint64_t)random() % 6, (uint64_t)random() % 90, id}),
                one_of({0, MESSAGE}) | one_of({0, (uint64_t)random() & 0x70, (uint64_t)random()}),
                odd_number(), one_of({0, odd_number()}));
        id = nvtxPayloadSchemaRegister(nullptr, &made);
        for (int round = 0; round < 20; round++) {
            for (size_t b = 0; b < room; b++)
                bytes[b] = one_of({0, 0, 1, (uint64_t)random()});
            size_t size = random() % (room + 1);
            nvtxPayloadData_t both[] = {{(uint64_t)random() % 90, size, bytes + room - size},
                                        {id, one_of({size, size, SIZE_MAX}), bytes + room - size}};
            EXPECT(nvtxRangePushPayload(nullptr, both, 2) == 0);
            nvtxRangePop();
        }
    }
    inside(event("after"));
}

STEP void new_schemas()
{
    nvtxPayloadData_t first = *named("first");
    uint64_t id = 0;
    for (int i = 0; i < repeats; i++)
        id = schema({entry(TYPE(CSTRING), MESSAGE, 5)});
    nvtxPayloadData_t last = data(id, "last");
    nvtxRangePushPayload(nullptr, &first, 1);
    nvtxRangePushPayload(nullptr, &last, 1);
    operation();
}

static void *register_at_every_call(void *)
{
    for (int i = 0; i < 5000; i++)
        inside({data(schema({entry(TYPE(CSTRING), MESSAGE)}, WITH(SCHEMA_ID, schemaId, STATIC_ID)),
                     +"same")});
    return nullptr;
}

STEP void repeated_schema()
{
    pthread_t other;
    EXPECT(nvtxDomainIsEnabled(nullptr));
    EXPECT(pthread_create(&other, nullptr, register_at_every_call, nullptr) == 0);
    register_at_every_call(nullptr);
    pthread_join(other, nullptr);
}

/* Any call but the exit ends the process with SIGSYS. */
STEP void no_system_calls()
{
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)};
    sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    const char32_t *name = U"wide, and behind a pointer";
    nvtxPayloadData_t payload = data(schema({entry(TYPE(CSTRING_UTF32), MESSAGE)}), name);
    for (int round = 0; round < 1000; round++) {
        if (round == 1 && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)))
            _exit(77);
        EXPECT(nvtxRangePushPayload(nullptr, &payload, 1) == 0);
        EXPECT(nvtxRangePopPayload(nullptr, &payload, 1) == 0);
    }
    syscall(SYS_exit_group, 0);
}

int main(int argc, char **argv)
{
    repeats = argc > 2 ? atoi(argv[2]) : 0;
    const scenario scenarios[] = {SCENARIO(communicators),
                                  SCENARIO(mixed),
                                  SCENARIO(marks),
                                  SCENARIO(forms),
                                  SCENARIO(layouts),
                                  SCENARIO(choices),
                                  SCENARIO(other_extensions),
                                  SCENARIO(early_release),
                                  SCENARIO(deferred),
                                  SCENARIO(wrong_schemas),
                                  SCENARIO(random_schemas),
                                  SCENARIO(new_schemas),
                                  SCENARIO(repeated_schema),
                                  SCENARIO(no_system_calls),
                                  {}};
    find_scenario(scenarios, argv[1])->run();
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
