/* The linker lays out all process-local variables in one section, and a mapping stands for it. */
#include "lib/runtime/process/process_local.h"

#include "cct/base/pages.h"
#include "lib/common/text/warn.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

char *_Atomic process_locals;

void *process_private_pages(size_t size)
{
    void *pages = cct_pages_alloc(size);
    /* Kernels before 4.14 refuse this, and leave it to the fork handlers. */
    if (pages)
        madvise(pages, size, MADV_WIPEONFORK);
    return pages;
}

static void forget_parent(void)
{
    memset(process_locals, 0, SECTION_SIZE(process_local));
}

static void allocate(void)
{
    process_locals = process_private_pages(SECTION_SIZE(process_local));
    if (process_locals)
        pthread_atfork(NULL, NULL, forget_parent);
    else
        warn_line("nothing will be recorded: out of memory");
}

bool process_locals_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allocate);
    return process_locals != NULL;
}
