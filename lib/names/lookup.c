#include "names/lookup.h"

#include "names/demangle.h"
#include "support/hash.h"

static void file_under(pm_arena *arena, pm_map *map, uint64_t key, const pm_name *name) {
  pm_name_list **slot = (pm_name_list **)pm_map_slot(arena, map, key);
  if (!*slot)
    *slot = PM_NEW(arena, pm_name_list, 1);
  PM_PUSH(arena, **slot, name);
}

/* Up to the bracket that the last closing one matches. */
static size_t length_without_parameters(const char *display) {
  const char *at = strrchr(display, ')');
  for (int depth = 0; at && at > display; at--) {
    depth += (*at == ')') - (*at == '(');
    if (!depth)
      return (size_t)(at - display);
  }
  return strlen(display);
}

static void index_displays(pm_name_lookup *lookup) {
  pm_arena *scratch = pm_arena_new();
  PM_EACH (name, lookup->names) {
    const char *display = pm_name_display(scratch, *name);
    size_t length = length_without_parameters(display);
    file_under(lookup->arena, &lookup->by_display, pm_hash_text(display), *name);
    if (display[length])
      file_under(lookup->arena, &lookup->by_display, pm_hash_bytes(display, length), *name);
    pm_arena_reset(scratch);
  }
  pm_arena_free(scratch);
}

pm_name_list pm_name_lookup_find(pm_name_lookup *lookup, const char *typed) {
  if (!lookup->by_guid.count)
    PM_EACH (name, lookup->names)
      file_under(lookup->arena, &lookup->by_guid, (*name)->guid, *name);
  bool is_number = *typed && !typed[strspn(typed, "0123456789")];
  const pm_name_list *found =
      pm_map_get(&lookup->by_guid, is_number ? strtoull(typed, NULL, 10) : pm_guid(typed, strlen(typed)));
  if (!found && !lookup->by_display.count)
    index_displays(lookup);
  if (!found)
    found = pm_map_get(&lookup->by_display, pm_hash_text(typed));
  return found ? *found : (pm_name_list){0};
}
