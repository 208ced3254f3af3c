/* Finds our libraries from the runtime's own path, so that an install can be moved. */
#include "lib/runtime/os/plugin_loader.h"

#include "cct/base/keep.h"
#include "lib/runtime/os/own_threads.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The demangler takes about 70 bytes of stack for each of a name's, up to 16 KB. */
    NEEDED_STACK = 1536 * 1024
};

static char own_path[PATH_MAX];

/* Early, because the loader may have a relative name and the program may change directory. */
__attribute__((constructor(101))) static void find_self(void)
{
    KEEP_ERRNO;
    Dl_info self;
    if (!dladdr(own_path, &self) || !realpath(self.dli_fname, own_path))
        own_path[0] = '\0';
}

const char *runtime_path(void)
{
    return own_path;
}

const void *plugin_load(const char *file, const char *symbol, struct cct_error *error)
{
    char *path;
    if (asprintf(&path, "%.*s%s", (int)(basename(own_path) - own_path), own_path, file) < 0) {
        cct_fail(error, "out of memory");
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = library ? dlsym(library, symbol) : NULL;
    if (!found)
        cct_fail(error, "%s", dlerror());
    free(path);
    return found;
}

/* A coroutine's stack lies elsewhere, and its size is not known. */
static bool has_room(void)
{
    static _Thread_local struct {
        void *lowest;
        size_t size;
    } stack __attribute__((tls_model("initial-exec")));
    pthread_attr_t attributes;
    if (!stack.lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
    return left >= NEEDED_STACK && left < stack.size;
}

struct task {
    void (*function)(void *data);
    void *data;
};

static void *run_task(void *data)
{
    const struct task *task = data;
    task->function(task->data);
    return NULL;
}

bool plugin_run(void (*function)(void *data), void *data)
{
    struct task task = {function, data};
    pthread_t helper;
    DEFER_CANCELLATION;
    bool ran = true;
    if (has_room())
        function(data);
    else
        ran = thread_start_own(&helper, run_task, &task) && pthread_join(helper, NULL) == 0;
    return ran;
}
