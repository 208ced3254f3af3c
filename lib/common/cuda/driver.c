/* While it loads its injection, the driver gives its version, but cannot count its devices yet. */
#include "lib/common/cuda/driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void *driver_function(const char *name)
{
    void *driver = dlopen(DRIVER_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

int driver_version(void)
{
    int (*get)(int *) = (int (*)(int *))driver_function("cuDriverGetVersion");
    int version = 0;
    return get && get(&version) == 0 ? version : 0;
}

bool driver_lacks_devices(void)
{
    /* Linux, WSL and Jetson. The driver creates the first even where no GPU is behind it. */
    static const char *const files[] = {"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"};
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (visible[0] == '\0' || visible[0] == '-'))
        return true;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        int file = open(files[i], O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            close(file);
            return false;
        }
    }
    return true;
}
