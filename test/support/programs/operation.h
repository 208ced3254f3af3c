/* One GPU operation on any call path, for the tests of capture, names and reports. */
#ifndef PROGRAMS_OPERATION_H
#define PROGRAMS_OPERATION_H

/* Keeps a function's frame: it is not inlined, and this follows its last call. */
#define FRAME __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("")

#ifdef __cplusplus
extern "C" {
#endif

/* Makes one clFinish. */
void operation(void);

#ifdef __cplusplus
}
#endif

#endif
