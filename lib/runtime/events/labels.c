/* Keeps each thread's open labels. Most hold no GPU call, so all but the copy waits for one. */
#include "lib/runtime/events/labels.h"

#include "cct/base/keep.h"
#include "lib/runtime/events/label_names.h"
#include "lib/runtime/ranges/ranges.h"

#include <pthread.h>

enum {
    MAX_OPEN_LABELS = 8
};

struct open_label {
    enum label_kind kind;
    bool is_range;
    /* It has ended, or so has a later one that took its place in the ring. */
    bool is_gone;
    const char *signature;
    char text[RANGE_NAME_SIZE];
};

/* A ring, since an exception leaves its label open for good. */
struct open_labels {
    uint64_t depth;
    struct open_label ring[MAX_OPEN_LABELS];
};

_Thread_local struct open_labels *open_labels __attribute__((tls_model("initial-exec")));
static pthread_key_t exit_key;
static bool has_exit_key;
static const struct range_domain loops = {LOOP_DOMAIN, (const char[]){""}};

static void free_own(void *labels)
{
    open_labels = NULL;
    cct_pages_free(labels, sizeof *open_labels);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_own) == 0;
}

__attribute__((cold)) static bool make_own(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO;
    pthread_once(&once, create_exit_key);
    open_labels = cct_pages_alloc(sizeof *open_labels);
    if (!open_labels)
        process_lose_detail();
    else if (has_exit_key)
        pthread_setspecific(exit_key, open_labels);
    return open_labels != NULL;
}

/* The innermost is 0 levels out. NULL if there is none. */
static struct open_label *label_at(uint64_t levels_out)
{
    if (!open_labels || levels_out >= open_labels->depth || levels_out >= MAX_OPEN_LABELS)
        return NULL;
    struct open_label *label =
        &open_labels->ring[(open_labels->depth - 1 - levels_out) % MAX_OPEN_LABELS];
    return label->is_gone ? NULL : label;
}

static void end_range(struct open_label *label)
{
    if (label->is_range)
        ranges_pop(&loops);
    label->is_range = false;
}

void label_begin(const struct label *label)
{
    if (!open_labels && !make_own())
        return;
    /* Copies do not nest, so the other has ended in an exception. */
    if (label->kind == LABEL_OF_DATA && label_at(0) && label_at(0)->kind == LABEL_OF_DATA)
        label_at(0)->is_gone = true;
    struct open_label *open = &open_labels->ring[open_labels->depth++ % MAX_OPEN_LABELS];
    end_range(open);
    open->kind = label->kind;
    open->is_gone = false;
    open->signature = label->signature;
    if (label->target)
        label_join(open->text, (const char *[]){label->text, " -> ", label->target, NULL});
    else
        range_name_copy(open->text, label->text);
}

void label_end(void)
{
    struct open_label *label = label_at(0);
    if (label) {
        end_range(label);
        label->is_gone = true;
    }
    if (open_labels && open_labels->depth > 0)
        open_labels->depth--;
}

void labels_open_ranges(void)
{
    for (uint64_t out = open_labels->depth < MAX_OPEN_LABELS ? open_labels->depth : MAX_OPEN_LABELS;
         out-- > 0;) {
        struct open_label *label = label_at(out);
        if (!label || label->kind != LABEL_OF_HOST_LOOP || label->is_range ||
            label_may_be_type(label->text))
            continue;
        label->is_range = true;
        ranges_push(&loops, label->text);
    }
}

/* A copy between different layouts is a kernel, which also gets the names of the data. */
static const char *name_of_kernel(struct thread *thread, const struct open_label *label,
                                  const char *symbol)
{
    const struct open_label *outer = label_at(1);
    if (!outer || outer->kind != LABEL_OF_DATA)
        return label_stored(thread, label->text, symbol);
    char both[RANGE_NAME_SIZE];
    label_join(both, (const char *[]){label->text, " [", outer->text, "]", NULL});
    return label_stored(thread, both, symbol);
}

const char *labels_name_of(struct thread *thread, const struct operation *operation)
{
    const struct open_label *label = label_at(0);
    const char *name = NULL;
    if (label && label->kind == LABEL_OF_DATA) {
        if (cct_kind_is_copy(operation->kind) || operation->kind == CCT_MEMSET)
            name = label_stored(thread, label->text, NULL);
    } else if (label && operation->kind == CCT_KERNEL && operation->name &&
               strstr(operation->name, label->signature)) {
        name = name_of_kernel(thread, label, operation->name);
    }
    return name ? name : operation->name;
}
