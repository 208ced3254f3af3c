/* Which unwinders a build has. */
#ifndef COMMON_ELF_UNWINDERS_H
#define COMMON_ELF_UNWINDERS_H

#if (defined(__x86_64__) || defined(__AARCH64EL__)) && !defined(__ILP32__)
#define HAVE_FAST_UNWINDER 1
#else
#define HAVE_FAST_UNWINDER 0
#endif

#ifdef __aarch64__
#define LIBUNWIND_LIBRARY "libunwind-aarch64.so.8"
#else
#define LIBUNWIND_LIBRARY "libunwind.so.8"
#endif

#endif
