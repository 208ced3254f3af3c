/* What a program can ask of the mock of libtorch_cpu. */
#ifndef PYTORCH_MOCK_TORCH_H
#define PYTORCH_MOCK_TORCH_H

#include <stdint.h>

struct mock_node;

/* At run time this is at::sequence_number::get_and_increment, as libtorch_python imports it. */
uint64_t next_sequence_nr(void) __asm__("_ZN2at15sequence_number17get_and_incrementEv");

struct mock_node *make_node(void (*backward)(void));
struct mock_node *make_numbered_node(void (*backward)(void), uint64_t sequence_nr);
void run_node(struct mock_node *node);

#endif
