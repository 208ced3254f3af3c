/* Preloaded, it prints each call of Kokkos::fence, which in a serial Kokkos 3.4 does nothing else.
 */
#include <stdio.h>

void kokkos_fence(void) __asm__("_ZN6Kokkos5fenceEv");

void kokkos_fence(void)
{
    puts("fence");
}
