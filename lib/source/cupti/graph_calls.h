/* Reads the driver calls that make and change graphs, for what their nodes will do. */
#ifndef SOURCE_CUPTI_GRAPH_CALLS_H
#define SOURCE_CUPTI_GRAPH_CALLS_H

#include "lib/source/cuda/driver_calls.h"

/* Whether graph_call_follow needs this call. */
bool graph_call_is_followed(CUpti_CallbackId id);

/* At the entry and the exit of such a call, on its thread. */
void graph_call_follow(CUpti_CallbackId id, const CUpti_CallbackData *data);

/* For the resource callbacks of those names. */
void graph_call_created_node(const CUpti_GraphData *graph);
void graph_call_cloned_node(const CUpti_GraphData *graph);

#endif
