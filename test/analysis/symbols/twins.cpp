// Functions with identical code, of which compilers and linkers keep one copy.
extern "C" void operation();

#define FRAME __attribute__((noinline))

static volatile int after_call;

static FRAME void pack()
{
    operation(); /* pack waits */
    after_call = 1;
}

static FRAME void unpack()
{
    operation();
    after_call = 1;
}

static FRAME void load()
{
    after_call = 2;
    operation();
}

static FRAME void store()
{
    after_call = 2;
    operation();
}

static FRAME void send()
{
    pack();
    load();
    after_call = 3;
}

static FRAME void receive()
{
    unpack();
    store();
    after_call = 4;
}

extern "C" FRAME void solve()
{
    operation();
    after_call = 5;
}

extern "C" void solve_again() __attribute__((alias("solve")));

int main()
{
    void (*volatile unknown)() = pack;
    send();
    receive();
    unknown();
    unknown = solve_again;
    unknown();
    after_call = 0;
}
