/* Orders a call graph top-down. */
#pragma once

#include "support/vector.h"

typedef struct pm_graph_edge {
  struct pm_graph_node *to;
  double weight; /* Above zero. */
} pm_graph_edge;

/* Set the first two fields and zero the rest. */
typedef struct pm_graph_node {
  uint64_t key; /* Unique; settles ties. */
  PM_VECTOR(pm_graph_edge) edges;

  uint32_t component; /* Equal for the nodes of one cycle. */
  uint32_t visit, low, next_edge;
  double inflow, awaited; /* The weight of all edges to it, and of those from nodes not yet in the order. */
  bool is_ordered;
} pm_graph_node;

typedef PM_VECTOR(pm_graph_node *) pm_graph;

/* Sorts the nodes so that callers precede callees, and those of one cycle stand together. Within a cycle,
 * next comes the node that awaits the smallest part of its inflow. */
void pm_graph_sort(pm_arena *arena, pm_graph *graph);
