/* A defaulted template parameter turns `visit<17, int>` into `visit<17, int, void>`, and so for every
 * sibling. Sorted by their tokens, the new names put the right one next to where the old name would go. A
 * change near the start of the name is found through an inverted index of its rarest tokens instead. */
#include "match/siblings.h"

#include "match/tuning.h"

static uint32_t common_length(const pm_node *first, const pm_node *second) {
  const pm_name_grams *a = &first->structure->words, *b = &second->structure->words;
  uint32_t length = 0;
  while (length < a->count && length < b->count && a->items[length] == b->items[length])
    length++;
  return length;
}

double pm_names_common_start(const pm_node *first, const pm_node *second) {
  return common_length(first, second) / (first->structure->words.count + 1.0);
}

static int compare_words(const void *a, const void *b) {
  const pm_node *x = *(pm_node *const *)a, *y = *(pm_node *const *)b;
  const pm_name_grams *left = &x->structure->words, *right = &y->structure->words;
  uint32_t length = common_length(x, y);
  if (length < left->count && length < right->count)
    return PM_COMPARE(left->items[length], right->items[length]);
  return left->count != right->count ? PM_COMPARE(left->count, right->count)
                                     : PM_COMPARE(x->name->guid, y->name->guid);
}

pm_siblings pm_siblings_index(pm_arena *arena, const pm_nodes *functions) {
  pm_siblings siblings = {0};
  PM_EACH (function, *functions) {
    PM_PUSH(arena, siblings.sorted, *function);
    PM_EACH (gram, (*function)->structure->tokens) {
      void **slot = pm_map_slot(arena, &siblings.by_gram, *gram);
      pm_nodes *posting = *slot = *slot ? *slot : PM_NEW(arena, pm_nodes, 1);
      if (posting->count <= SIBLING_POSTING_LIMIT)
        PM_PUSH(arena, *posting, *function);
    }
  }
  PM_SORT(siblings.sorted, compare_words);
  return siblings;
}

pm_nodes pm_siblings_near(pm_arena *arena, const pm_siblings *siblings, const pm_node *function) {
  uint32_t low = 0, high = siblings->sorted.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_words(&siblings->sorted.items[middle], &function) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  uint32_t first = low > SIBLING_WINDOW ? low - SIBLING_WINDOW : 0,
           end = PM_MIN(low + SIBLING_WINDOW, siblings->sorted.count);
  pm_nodes near = {0};
  for (uint32_t i = first; i < end; i++)
    PM_PUSH(arena, near, siblings->sorted.items[i]);
  const pm_nodes *rarest = NULL;
  PM_EACH (gram, function->structure->tokens) {
    const pm_nodes *posting = pm_map_get(&siblings->by_gram, *gram);
    if (posting && posting->count <= SIBLING_POSTING_LIMIT && (!rarest || posting->count < rarest->count))
      rarest = posting;
  }
  for (uint32_t i = 0; rarest && i < rarest->count; i++)
    if (compare_words(&rarest->items[i], &siblings->sorted.items[first]) < 0 ||
        compare_words(&rarest->items[i], &siblings->sorted.items[end - 1]) > 0)
      PM_PUSH(arena, near, rarest->items[i]);
  return near;
}
