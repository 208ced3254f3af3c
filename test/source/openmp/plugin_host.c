/* Moves each further argument to the first, and loads, calls and unloads it there. */
#include "test/support/programs/scenario.h"

#include <dlfcn.h>
#include <omp.h>

int main(int count, char **words)
{
    /* The runtime must outlast the plug-ins. */
    EXPECT(omp_get_max_threads() > 0);
    for (int i = 2; i < count; i++) {
        EXPECT(rename(words[i], words[1]) == 0);
        void *plugin = dlopen(words[1], RTLD_NOW);
        EXPECT(plugin);
        ((void (*)(void))dlsym(plugin, "enter"))();
        dlclose(plugin);
    }
    return 0;
}
