/* The profile functions of the public interface. */
#include "profmend/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "names/demangle.h"
#include "names/lookup.h"
#include "profile/edit.h"
#include "profile/flatten.h"
#include "profile/formats.h"
#include "profile/summary.h"
#include "support/count.h"
#include "support/file.h"

struct profmend_profile {
  pm_names names; /* Its arena holds everything. */
  const char *path;
  pm_profile *model;
};

profmend_profile *profmend_profile_open(const char *path, profmend_error *error) {
  pm_arena *arena = pm_arena_new();
  profmend_profile *profile = PM_NEW(arena, profmend_profile, 1);
  profile->names.arena = arena;
  profile->path = pm_arena_string(arena, path);
  profile->model = pm_profile_load(arena, &profile->names, path, error);
  if (profile->model)
    return profile;
  pm_arena_free(arena);
  return NULL;
}

void profmend_profile_close(profmend_profile *profile) {
  if (profile)
    pm_arena_free(profile->names.arena);
}

void profmend_profile_set_flow_sensitive(profmend_profile *profile) {
  profile->model->kind.is_flow_sensitive = true;
}

/* Names come from a file, and must not steer a terminal. */
static const char *keep(profmend_profile *profile, pm_buffer *text) {
  for (size_t i = 0; i < text->size; i++)
    if (iscntrl(text->data[i]) && text->data[i] != '\n')
      text->data[i] = '?';
  const char *kept = pm_arena_copy(profile->names.arena, text->data, text->size);
  pm_buffer_free(text);
  return kept;
}

static void list_if(pm_buffer *list, bool condition, const char *item) {
  if (condition)
    pm_buffer_format(list, "%s%s", list->size ? ", " : "", item);
}

const char *profmend_profile_lost_in_text(profmend_profile *profile) {
  pm_buffer list = {0};
  list_if(&list, profile->model->symbols.count, "the symbol list");
  list_if(&list, profile->model->kind.is_flow_sensitive, "the flow-sensitive flag");
  list_if(&list, profile->model->kind.is_partial, "the partial flag");
  return list.size ? keep(profile, &list) : NULL;
}

bool profmend_profile_save(const profmend_profile *profile, const char *path, profmend_save_options options,
                           profmend_error *error) {
  pm_profile model = *profile->model;
  model.kind.has_md5_names |= options.md5_names;
  pm_profile_format binary = options.compress ? PM_FORMAT_COMPRESSED_EXTBINARY : PM_FORMAT_EXTBINARY;
  pm_buffer bytes = {0};
  pm_profile_write(&model, options.text ? PM_FORMAT_TEXT : binary, &bytes);
  bool ok = pm_file_write(path, pm_buffer_bytes(&bytes), error);
  pm_buffer_free(&bytes);
  return ok;
}

typedef struct function_row {
  const pm_name *name;
  uint64_t samples, entries, context_count;
} function_row;

typedef struct census {
  pm_arena *arena;
  bool has_probes;
  PM_VECTOR(function_row *) rows;
  pm_map rows_by_guid;
  uint64_t context_count;
} census;

static void count_context(census *self, const pm_context *context) {
  if (!context->is_path) {
    void **slot = pm_map_slot(self->arena, &self->rows_by_guid, context->name->guid);
    if (!*slot) {
      *slot = pm_arena_copy(self->arena, &(function_row){.name = context->name}, sizeof(function_row));
      PM_PUSH(self->arena, self->rows, *slot);
    }
    function_row *row = *slot;
    row->samples = pm_count_add(row->samples, pm_records_samples(&context->records));
    row->entries = pm_count_add(row->entries, pm_context_entry_count(context, self->has_probes));
    row->context_count++;
    self->context_count++;
  }
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      count_context(self, *child);
}

static int compare_hottest(const void *a, const void *b) {
  const function_row *left = *(function_row *const *)a, *right = *(function_row *const *)b;
  return left->samples != right->samples ? PM_COMPARE(right->samples, left->samples)
                                         : pm_name_compare(left->name, right->name);
}

static void describe_kind(pm_buffer *text, const pm_profile *profile, bool is_nested) {
  pm_profile_kind kind = profile->kind;
  pm_buffer list = {0};
  list_if(&list, true, kind.has_probes ? "probe-based" : "line-based");
  list_if(&list, true, kind.is_context_sensitive ? "context-sensitive" : is_nested ? "nested" : "flat");
  list_if(&list, kind.is_preinlined, "pre-inlined");
  list_if(&list, kind.is_flow_sensitive, "flow-sensitive");
  list_if(&list, kind.is_partial, "partial");
  list_if(&list, kind.has_md5_names, "MD5 names");
  pm_buffer_format(text, "kind:       %.*s\n", (int)list.size, (const char *)list.data);
  pm_buffer_free(&list);
}

const char *profmend_profile_describe(profmend_profile *profile, size_t top) {
  const pm_profile *model = profile->model;
  census all = {.arena = model->arena, .has_probes = model->kind.has_probes};
  PM_EACH (root, model->roots)
    count_context(&all, *root);
  PM_SORT(all.rows, compare_hottest);
  uint64_t samples = pm_profile_samples(model);

  pm_buffer text = {0};
  describe_kind(&text, model, all.context_count > model->roots.count);
  pm_buffer_format(&text, "functions:  %" PRIu32 "\ncontexts:   %" PRIu64 "\nsamples:    %" PRIu64 "\n",
                   all.rows.count, all.context_count, samples);
  pm_buffer_format(&text, "hot count:  %" PRIu64 " or more\ncold count: %" PRIu64 " or less\n",
                   pm_summary_threshold(&model->summary, PM_CUTOFF_HOT),
                   pm_summary_threshold(&model->summary, PM_CUTOFF_COLD));
  if (model->symbols.count)
    pm_buffer_format(&text, "symbols:    %" PRIu32 "\n", model->symbols.count);
  if (top && all.rows.count)
    pm_buffer_format(&text, "\n%6s %14s %12s %8s  %s\n", "share", "samples", "entries", "contexts",
                     "function");
  for (size_t i = 0; i < PM_MIN(top, all.rows.count); i++) {
    const function_row *row = all.rows.items[i];
    pm_buffer_format(&text, "%5.1f%% %14" PRIu64 " %12" PRIu64 " %8" PRIu64 "  %s\n",
                     100 * (double)row->samples / (double)PM_MAX(samples, 1), row->samples, row->entries,
                     row->context_count, pm_name_display(model->arena, row->name));
  }
  return keep(profile, &text);
}

const char *profmend_profile_describe_function(profmend_profile *profile, const char *name,
                                               profmend_error *error) {
  pm_arena *arena = profile->names.arena;
  pm_profile *flat = pm_profile_flatten(arena, profile->model);
  pm_name_lookup lookup = {.arena = arena};
  PM_EACH (root, flat->roots)
    if (!(*root)->is_path)
      PM_PUSH(arena, lookup.names, (*root)->name);
  pm_name_list found = pm_name_lookup_find(&lookup, name);
  flat->roots.count = 0;
  PM_EACH (each, found)
    PM_PUSH(arena, flat->roots, pm_profile_find(flat, *each));
  if (!found.count) {
    pm_fail(error, "%s: no function is named '%s'", profile->path, name);
    return NULL;
  }
  pm_buffer text = {0};
  pm_profile_write(flat, PM_FORMAT_TEXT, &text);
  return keep(profile, &text);
}
