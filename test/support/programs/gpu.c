/* Keeps the program's own count of its launches, in a mapped file that outlives any ending. */
#include "test/support/programs/gpu_scenario.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>

static struct {
    _Atomic uint64_t begun;
    _Atomic uint64_t returned;
} * ledger;

static void (*at_unload)(void);

static void open_all(void)
{
    const char *path = getenv("LEDGER");
    EXPECT(path);
    int fd = open(path, O_RDWR);
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    EXPECT(ledger != MAP_FAILED);
    close(fd);
    driver_open();
}

void gpu_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_all);
}

void gpu_launch(void)
{
    gpu_open();
    ledger->begun++;
    driver_launch();
    ledger->returned++;
}

void gpu_at_unload(void (*function)(void))
{
    at_unload = function;
}

__attribute__((destructor)) static void on_unload(void)
{
    if (at_unload)
        at_unload();
}
