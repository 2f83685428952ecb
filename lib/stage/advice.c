#include "stage/advice.h"

#include <string.h>

#include "report/words.h"

#define PROBE_FLAGS "-fpseudo-probe-for-profiling -gline-tables-only"
#define LINE_FLAGS "-gline-tables-only -fdebug-info-for-profiling"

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
static const char *modules_have(pm_arena *arena, selection modules, selection all) {
  if (modules.count == 1)
    return pm_arena_format(arena, "%s has", modules.first);
  return pm_arena_format(arena, "%u of %u modules, such as %s, have", modules.count, all.count,
                         modules.first);
}

typedef struct survey {
  selection all, other_kind, no_lines;
} survey;

/* rustc adds a module of forwarding functions such as __rust_alloc, which no flag gives line tables. */
static bool is_allocator_shim(const pm_scan *scan) {
  PM_EACH (definition, scan->definitions)
    if (!definition->symbol->text || !strstr(definition->symbol->text, "__rust"))
      return false;
  return true;
}

static survey survey_modules(const pm_link_request *request, const pm_mending *mending, bool wants_probes) {
  survey found = {0};
  PM_EACH (module, request->modules) {
    const pm_scan *scan = mending->scans.items[module - request->modules.items];
    if (!scan->definitions.count || is_allocator_shim(scan))
      continue;
    bool is_other_kind = scan->shapes.has_probes != wants_probes;
    select_if(&found.all, true, module);
    select_if(&found.other_kind, is_other_kind, module);
    select_if(&found.no_lines, !is_other_kind && !scan->has_line_tables, module);
  }
  return found;
}

static void warn_of_line_tables(const pm_mending *mending, survey found, bool wants_probes,
                                pm_messages *out) {
  if (found.no_lines.count)
    pm_messages_add(out, PM_WARNING, "%s no line tables, without which %s. Compile with -gline-tables-only",
                    modules_have(mending->arena, found.no_lines, found.all),
                    wants_probes ? "calls and inlined code get no samples" : "no sample can be placed");
}

void pm_advise_on_counting(const pm_link_request *request, const pm_mending *mending, pm_messages *out) {
  survey found = survey_modules(request, mending, true);
  if (!found.all.count)
    pm_messages_add(
        out, PM_WARNING,
        "nothing is counted, because no input holds LLVM bitcode. Compile with -flto=thin " PROBE_FLAGS);
  if (found.other_kind.count)
    pm_messages_add(out, PM_WARNING,
                    "%s no pseudo-probes, without which nothing is counted. Compile with " PROBE_FLAGS,
                    modules_have(mending->arena, found.other_kind, found.all));
  warn_of_line_tables(mending, found, true, out);
}

void pm_advise_on_modules(const pm_link_request *request, const pm_mending *mending, pm_messages *out) {
  const char *profile = request->options.profile;
  bool wants_probes = mending->profile->kind.has_probes;
  survey found = survey_modules(request, mending, wants_probes);
  selection all = found.all, other_kind = found.other_kind;
  if (!all.count)
    pm_messages_add(out, PM_WARNING,
                    "%s is not used, because no input holds LLVM bitcode. Compile with -flto=thin %s",
                    profile, wants_probes ? PROBE_FLAGS : LINE_FLAGS);
  if (other_kind.count && wants_probes)
    pm_messages_add(out, PM_WARNING,
                    "%s is a probe-based profile, but %s no pseudo-probes. Compile with " PROBE_FLAGS,
                    profile, modules_have(mending->arena, other_kind, all));
  if (other_kind.count && !wants_probes)
    pm_messages_add(out, PM_WARNING,
                    "%s is a line-based profile, but %s pseudo-probes. Compile without "
                    "-fpseudo-probe-for-profiling, or take a new profile from this build",
                    profile, modules_have(mending->arena, other_kind, all));
  warn_of_line_tables(mending, found, wants_probes, out);
}

static void explain_ambiguity(const pm_link_request *request, const pm_mending *mending, pm_messages *out) {
  static const double worth_a_warning = 0.01;
  const pm_findings *findings = &mending->findings;
  double samples = 0, all = (double)findings->fresh + (double)findings->mended + (double)findings->lost;
  const pm_name *hottest = NULL;
  PM_EACH (finding, findings->functions)
    if (finding->old_name->scope == PM_SCOPE_AMBIGUOUS) {
      samples += (double)finding->samples;
      hottest = hottest ? hottest : finding->old_name;
    }
  if (hottest && samples >= worth_a_warning * all)
    pm_messages_add(
        out, PM_WARNING,
        "%s of the samples in %s are not used, because several functions had one name or one address, "
        "such as %s. Profile a build with -funique-internal-linkage-names -fdebug-info-for-profiling, "
        "and without --icf",
        pm_share_text(mending->arena, samples, all), request->options.profile,
        pm_name_printable(mending->arena, hottest));
}

static void explain_losses(const pm_link_request *request, const pm_mending *mending, pm_messages *out) {
  const pm_findings *findings = &mending->findings;
  const char *profile = request->options.profile;
  if (findings->old_shapes == PM_OLD_SHAPES_FOREIGN)
    pm_messages_add(
        out, PM_WARNING,
        "the shapes in %s are not those of the binary that %s was taken from, and were ignored. Give "
        "that binary with profmend-binary=FILE",
        mending->shapes_path, profile);
  if (findings->is_unrelated)
    pm_messages_add(out, PM_WARNING,
                    "%s seems to be a profile of another program, and %s. Check the path, or take "
                    "a new profile with `profmend record`",
                    profile, findings->fresh ? "was applied only to unchanged functions" : "was not applied");
  else if (!mending->profile->roots.count)
    pm_messages_add(out, PM_WARNING, "%s holds no samples. Take a new profile with `profmend record`",
                    profile);
  else if (!findings->fresh && !findings->mended && mending->program->shapes.list.count &&
           !pm_findings_are_all_elsewhere(findings))
    pm_messages_add(out, PM_WARNING,
                    "nothing in %s matches this program. Check that it is this program's profile, pair its "
                    "functions with profmend-renames=FILE, or take a new one with `profmend record`",
                    profile);
}

void pm_advise_on_findings(const pm_link_request *request, const pm_mending *mending, pm_messages *out) {
  const pm_findings *findings = &mending->findings;
  explain_losses(request, mending, out);
  explain_ambiguity(request, mending, out);
  const char *profile = request->options.profile, *output = request->output.path;
  if (pm_findings_are_all_elsewhere(findings)) {
    pm_messages_add(out, PM_NOTE, "%s: all samples are in other binaries than %s", profile,
                    output ? output : "this one");
    return;
  }
  double fresh = (double)findings->fresh, mended = (double)findings->mended, lost = (double)findings->lost;
  if (!fresh && !mended)
    lost = 1;
  double all = fresh + mended + lost, outside = (double)findings->outside;
  const char *line =
      pm_arena_format(mending->arena, "%s: samples %s fresh, %s mended, %s lost%s%s", profile,
                      pm_share_text(mending->arena, fresh, all), pm_share_text(mending->arena, mended, all),
                      pm_share_text(mending->arena, lost, all), output ? " in " : "", output ? output : "");
  if (outside && (fresh || mended))
    line = pm_arena_format(mending->arena, "%s (not counting %s in other binaries and native libraries)",
                           line, pm_share_text(mending->arena, outside, all + outside));
  if (findings->fs_samples)
    line = pm_arena_format(
        mending->arena, "%s; %s of flow-sensitive samples kept their detail", line,
        pm_share_text(mending->arena, (double)findings->fs_kept, (double)findings->fs_samples));
  pm_messages_add(out, PM_NOTE, "%s", line);
}
