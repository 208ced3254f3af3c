/*
 * The machine code that generated.c copies. Each function calls its first argument, and gives that
 * its second. LITTER leaves a return address in the frame, as an earlier call may. WILD loads the
 * frame pointer with the word at WILD_OFFSET.
 */
#ifndef UNWIND_GENERATED_FUNCTIONS_H
#define UNWIND_GENERATED_FUNCTIONS_H

#ifdef __aarch64__
/* mov x16, x0; mov x0, x1; blr x16 */
#define CALL "\xF0\x03\x00\xAA\xE0\x03\x01\xAA\x00\x02\x3F\xD6"
#define RET "\xC0\x03\x5F\xD6"
/* stp x29, x30, [sp, #-48]!; mov x29, sp; ... ldp x29, x30, [sp], #48 */
#define FRAMED(body) "\xFD\x7B\xBD\xA9\xFD\x03\x00\x91" body CALL "\xFD\x7B\xC3\xA8" RET
/* ldr x9, [x29, #8]; str x9, [sp, #24] */
#define LITTER "\xA9\x07\x40\xF9\xE9\x0F\x00\xF9"
/* str x30, [sp, #-16]!; ... ldr x30, [sp], #16 */
#define ONLY_PUSHES "\xFE\x0F\x1F\xF8" CALL "\xFE\x07\x41\xF8" RET
/* sub sp, sp, #32; stp x29, x30, [sp]; ... ldp x29, x30, [sp], #32 */
#define ONLY_ALLOCATES "\xFF\x83\x00\xD1\xFD\x7B\x00\xA9" CALL "\xFD\x7B\xC2\xA8" RET
/* ldr x29, . + 24 */
#define WILD FRAMED("\xDD\x00\x00\x58") "........"
#define WILD_OFFSET 32
#else
#define CALL "\x48\x89\xF8\x48\x89\xF7\xFF\xD0"
/* push %rbp; mov %rsp,%rbp; sub $32,%rsp; ... leave; ret */
#define FRAMED(body) "\x55\x48\x89\xE5\x48\x83\xEC\x20" body CALL "\xC9\xC3"
/* mov 8(%rbp),%rax; mov %rax,8(%rsp) */
#define LITTER "\x48\x8B\x45\x08\x48\x89\x44\x24\x08"
#define ONLY_PUSHES "\x53" CALL "\x5B\xC3"
#define ONLY_ALLOCATES "\x48\x83\xEC\x18" CALL "\x48\x83\xC4\x18\xC3"
/* push %rbp; mov $...,%rbp */
#define WILD "\x55\x48\xBD........" CALL "\x5D\xC3"
#define WILD_OFFSET 3
#endif

#endif
