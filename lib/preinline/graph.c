/* Tarjan's strongly connected components, without recursion, since call chains can be as long as the
 * program. It completes callees first, so the order is filled from its end. */
#include "preinline/graph.h"

#include "preinline/heap.h"

typedef struct sorter {
  pm_arena *arena;
  pm_graph path, open;
  pm_graph_node **order;
  uint32_t visit_count, component_count, unfilled;
  pm_heap ready;
} sorter;

static void offer(sorter *self, pm_graph_node *node) {
  double awaited = node->inflow ? node->awaited / node->inflow : 0;
  pm_heap_push(self->arena, &self->ready, (pm_heap_entry){-awaited, node->key, node});
}

static void order_component(sorter *self, pm_graph_node **members, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    PM_EACH (edge, members[i]->edges)
      if (edge->to->component == members[i]->component && edge->to != members[i])
        edge->to->awaited += edge->weight;
  for (uint32_t i = 0; i < count; i++)
    offer(self, members[i]);
  self->unfilled -= count;
  pm_graph_node **next = self->order + self->unfilled;
  for (pm_graph_node *node; (node = pm_heap_pop(&self->ready));) {
    if (node->is_ordered)
      continue;
    node->is_ordered = true;
    *next++ = node;
    PM_EACH (edge, node->edges)
      if (!edge->to->is_ordered) {
        edge->to->awaited -= edge->weight;
        offer(self, edge->to);
      }
  }
}

static void close_component(sorter *self, const pm_graph_node *head) {
  uint32_t end = self->open.count;
  self->component_count++;
  while (!head->component)
    self->open.items[--self->open.count]->component = self->component_count;
  order_component(self, self->open.items + self->open.count, end - self->open.count);
}

static void enter(sorter *self, pm_graph_node *node) {
  node->visit = node->low = ++self->visit_count;
  PM_PUSH(self->arena, self->path, node);
  PM_PUSH(self->arena, self->open, node);
}

static void search(sorter *self, pm_graph_node *start) {
  enter(self, start);
  while (self->path.count) {
    pm_graph_node *node = self->path.items[self->path.count - 1];
    if (node->next_edge == node->edges.count) {
      self->path.count--;
      if (node->low == node->visit)
        close_component(self, node);
      continue;
    }
    pm_graph_node *callee = node->edges.items[node->next_edge].to;
    if (!callee->visit) {
      enter(self, callee);
      continue;
    }
    if (!callee->component)
      node->low = PM_MIN(node->low, callee->low);
    node->next_edge++;
  }
}

void pm_graph_sort(pm_arena *arena, pm_graph *graph) {
  sorter self = {
      .arena = arena, .order = PM_NEW(arena, pm_graph_node *, graph->count), .unfilled = graph->count};
  PM_EACH (node, *graph)
    PM_EACH (edge, (*node)->edges)
      if (edge->to != *node)
        edge->to->inflow += edge->weight;
  PM_EACH (node, *graph)
    if (!(*node)->visit)
      search(&self, *node);
  *graph = (pm_graph){self.order, graph->count, graph->count};
}
