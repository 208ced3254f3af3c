// What both files of the program with namesakes have.
extern "C" void operation();

#define FRAME __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

static volatile int after_call;

#define WAIT(times)                                                                                \
    for (int i = 0; i < (times); i++, after_call = i)                                              \
    operation()

static INLINED void shared()
{
    WAIT(8);
}

void other();
