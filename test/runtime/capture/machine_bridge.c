/* Gives operation() to node, as an add-on, and to the JVM, as a native method. */
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <stddef.h>

typedef void *napi_callback(void *environment, void *information);

/* Of Node-API, whose handles are pointers. Weak, since the JVM has none. */
__attribute__((weak)) int napi_create_function(void *environment, const char *name, size_t length,
                                               napi_callback *callback, void *data, void **result);
void *napi_register_module_v1(void *environment, void *exports);
void Java_Solver_launch(void);

static void *launch(void *environment, void *information)
{
    (void)environment, (void)information;
    operation();
    return NULL;
}

void *napi_register_module_v1(void *environment, void *exports)
{
    napi_create_function(environment, "", 0, launch, NULL, &exports);
    return exports;
}

void Java_Solver_launch(void)
{
    operation();
    KEEP_FRAME();
}
