/* What a link tells its user. Messages are kept until the end, so that a cached link can repeat them. */
#include <stdarg.h>
#include <stdio.h>

#include "report/words.h"
#include "stage/stage.h"

#define PROBE_FLAGS "-fpseudo-probe-for-profiling -gline-tables-only"
#define LINE_FLAGS "-gline-tables-only -fdebug-info-for-profiling"

static void keep(profmend_link *link, bool is_warning, const char *text) {
  pm_buffer_uleb(&link->products[PM_PRODUCT_MESSAGES], is_warning);
  pm_buffer_append(&link->products[PM_PRODUCT_MESSAGES], text, strlen(text) + 1);
}

void pm_stage_warn(profmend_link *link, const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  keep(link, true, pm_checked(length < 0 ? NULL : text));
  free(text);
}

void pm_stage_tell(profmend_link *link) {
  pm_cursor messages = pm_cursor_over(pm_buffer_bytes(&link->products[PM_PRODUCT_MESSAGES]));
  while (messages.left && link->listener) {
    bool is_warning = pm_cursor_uleb(&messages);
    const char *text = pm_cursor_string(&messages);
    if (is_warning || !link->options.is_quiet)
      link->listener(link->user, is_warning, text);
  }
}

/* Some of the modules that define functions. */
typedef struct selection {
  uint32_t count;
  const char *first;
} selection;

static void select_if(selection *modules, bool condition, const pm_link_module *module) {
  if (condition && !modules->count++)
    modules->first = module->name;
}

/* The subject of a sentence, and its verb. */
static const char *modules_have(const profmend_link *link, selection modules, selection all) {
  if (modules.count == 1)
    return pm_arena_format(link->arena, "%s has", modules.first);
  return pm_arena_format(link->arena, "%u of %u modules, such as %s, have", modules.count, all.count,
                         modules.first);
}

void pm_stage_advise(profmend_link *link) {
  const char *profile = link->options.profile;
  bool wants_probes = link->mending.profile->kind.has_probes;
  selection all = {0}, other_kind = {0}, no_lines = {0};
  PM_EACH (module, link->modules) {
    const pm_scan *scan = module->scan;
    if (!scan->definitions.count)
      continue;
    bool is_other_kind = scan->shapes.has_probes != wants_probes;
    select_if(&all, true, module);
    select_if(&other_kind, is_other_kind, module);
    select_if(&no_lines, !is_other_kind && !scan->has_line_tables, module);
  }
  if (!all.count)
    pm_stage_warn(link, "%s is not used, because no input holds LLVM bitcode. Compile with -flto=thin %s",
                  profile, wants_probes ? PROBE_FLAGS : LINE_FLAGS);
  if (other_kind.count && wants_probes)
    pm_stage_warn(link, "%s is a probe-based profile, but %s no pseudo-probes. Compile with " PROBE_FLAGS,
                  profile, modules_have(link, other_kind, all));
  if (other_kind.count && !wants_probes)
    pm_stage_warn(link,
                  "%s is a line-based profile, but %s pseudo-probes. Compile without "
                  "-fpseudo-probe-for-profiling, or take a new profile from this build",
                  profile, modules_have(link, other_kind, all));
  if (no_lines.count)
    pm_stage_warn(link, "%s no line tables, without which %s. Compile with -gline-tables-only",
                  modules_have(link, no_lines, all),
                  wants_probes ? "calls and inlined code get no samples" : "no sample can be placed");
}

/* In tenths of a percent, so that the host's locale has no say. Only all and nothing show as 100 and 0. */
static const char *percent(const profmend_link *link, double part, double whole) {
  unsigned tenths = whole ? (unsigned)(1000 * part / whole + 0.5) : 0;
  if (part > 0 && part < whole)
    tenths = PM_MIN(PM_MAX(tenths, 1), 999);
  return pm_arena_format(link->arena, "%u.%u%%", tenths / 10, tenths % 10);
}

static void explain_ambiguity(profmend_link *link) {
  static const double worth_a_warning = 0.01;
  const pm_findings *findings = &link->mending.findings;
  double samples = 0, all = (double)findings->fresh + (double)findings->mended + (double)findings->lost;
  const pm_name *hottest = NULL;
  PM_EACH (finding, findings->functions)
    if (finding->old_name->scope == PM_SCOPE_AMBIGUOUS) {
      samples += (double)finding->samples;
      hottest = hottest ? hottest : finding->old_name;
    }
  if (hottest && samples >= worth_a_warning * all)
    pm_stage_warn(
        link,
        "%s of the samples in %s are not used, because several functions had one name or one address, "
        "such as %s. Profile a build with -funique-internal-linkage-names -fdebug-info-for-profiling, "
        "and without --icf",
        percent(link, samples, all), link->options.profile, pm_name_printable(link->arena, hottest));
}

static void explain_losses(profmend_link *link) {
  const pm_findings *findings = &link->mending.findings;
  const char *profile = link->options.profile;
  if (findings->old_shapes == PM_OLD_SHAPES_FOREIGN)
    pm_stage_warn(
        link,
        "the shapes in %s are not those of the binary that %s was taken from, and were ignored. Give "
        "that binary with profmend-binary=FILE",
        link->options.binary, profile);
  if (findings->is_unrelated)
    pm_stage_warn(link,
                  "%s seems to be a profile of another program, and %s. Check the path, or take "
                  "a new profile with `profmend record`",
                  profile, findings->fresh ? "was applied only to unchanged functions" : "was not applied");
  else if (!link->mending.profile->roots.count)
    pm_stage_warn(link, "%s holds no samples. Take a new profile with `profmend record`", profile);
  else if (!findings->fresh && !findings->mended && link->mending.program->shapes.list.count &&
           !pm_findings_are_all_elsewhere(findings))
    pm_stage_warn(link,
                  "nothing in %s matches this program. Check that it is this program's profile, pair its "
                  "functions with profmend-renames=FILE, or take a new one with `profmend record`",
                  profile);
}

void pm_stage_summarise(profmend_link *link) {
  const pm_findings *findings = &link->mending.findings;
  explain_losses(link);
  explain_ambiguity(link);
  const char *profile = link->options.profile, *output = link->output.path;
  if (pm_findings_are_all_elsewhere(findings)) {
    keep(link, false,
         pm_arena_format(link->arena, "%s: all samples are in other binaries than %s", profile,
                         output ? output : "this one"));
    return;
  }
  double fresh = (double)findings->fresh, mended = (double)findings->mended, lost = (double)findings->lost;
  if (!fresh && !mended)
    lost = 1;
  double all = fresh + mended + lost, outside = (double)findings->outside;
  const char *line = pm_arena_format(link->arena, "%s: samples %s fresh, %s mended, %s lost%s%s", profile,
                                     percent(link, fresh, all), percent(link, mended, all),
                                     percent(link, lost, all), output ? " in " : "", output ? output : "");
  if (outside && (fresh || mended))
    line = pm_arena_format(link->arena, "%s (not counting %s in other binaries and native libraries)", line,
                           percent(link, outside, all + outside));
  if (findings->fs_samples)
    line = pm_arena_format(link->arena, "%s; %s of flow-sensitive samples kept their detail", line,
                           percent(link, (double)findings->fs_kept, (double)findings->fs_samples));
  keep(link, false, line);
}
