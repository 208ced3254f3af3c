/* usage: announce DOMAIN ID. Makes one callback of the Sanitizer API, with data that is all 0. */
#include "test/standin/driver.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    static const uint64_t data[64];
    if (argc != 3)
        return 2;
    cuInit(0);
    announce((uint32_t)strtoul(argv[1], NULL, 10), (uint32_t)strtoul(argv[2], NULL, 10), data);
    return 0;
}
