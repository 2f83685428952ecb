#include "names/suffixes.h"

#include <ctype.h>
#include <string.h>

static const char *const late_clones[] = {".resume", ".destroy",   ".cleanup", ".cold",
                                          ".warm",   ".llvm",      ".part",    ".specialized",
                                          ".isra",   ".constprop", ".lto_priv"};

size_t pm_name_length_before_clone(const char *text, size_t length) {
  size_t end = length;
  while (end && isdigit((unsigned char)text[end - 1]))
    end--;
  end = end > 1 && end < length && text[end - 1] == '.' ? end - 1 : length;
  for (size_t i = 0; i < PM_LENGTH(late_clones); i++) {
    size_t size = strlen(late_clones[i]);
    if (end > size && !memcmp(text + end - size, late_clones[i], size))
      return pm_name_length_before_clone(text, end - size);
  }
  return length;
}

pm_former_names pm_name_without_unique_suffix(pm_arena *arena, const pm_name *name) {
  const char *suffix = name->text ? strstr(name->text, PM_UNIQUE_SUFFIX) : NULL;
  if (!suffix)
    return (pm_former_names){0};
  const char *rest =
      suffix + strlen(PM_UNIQUE_SUFFIX) + strspn(suffix + strlen(PM_UNIQUE_SUFFIX), "0123456789");
  pm_former_names former = {pm_arena_format(arena, "%.*s%s", (int)(suffix - name->text), name->text, rest),
                            NULL};
  char *identifier = NULL;
  unsigned long length = strncmp(name->text, "_ZL", 3) ? 0 : strtoul(name->text + 3, &identifier, 10);
  if (length && identifier <= suffix && length <= (size_t)(suffix - identifier))
    former.in_c = pm_arena_format(arena, "%.*s%s", (int)length, identifier, rest);
  return former;
}

static void recover(pm_names *names, const char *text) {
  if (text && pm_map_get(&names->by_guid, pm_guid(text, strlen(text))))
    pm_names_intern(names, text, strlen(text));
}

void pm_names_recover_spellings(pm_names *names, pm_arena *scratch, const pm_name *name) {
  static const char *const clones[] = {".resume", ".destroy", ".cleanup", ".cold", ".cold.1", ".cold.2"};
  if (!name->text)
    return;
  pm_former_names former = pm_name_without_unique_suffix(scratch, name);
  recover(names, former.in_cxx);
  recover(names, former.in_c);
  recover(names, pm_arena_copy(scratch, name->text, strcspn(name->text, ".")));
  for (size_t i = 0; i < PM_LENGTH(clones); i++)
    recover(names, pm_arena_format(scratch, "%s%s", name->text, clones[i]));
}
