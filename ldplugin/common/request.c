#include "common/request.h"

#include <stdio.h>
#include <string.h>

const char *pm_after(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) ? NULL : text + length;
}

static bool take_value(const char *option, const char *prefix, const char **value) {
  const char *found = pm_after(option, prefix);
  if (found)
    *value = found;
  return found;
}

bool pm_request_take(pm_request *request, const char *option) {
  const char *own = pm_after(option, "profmend-");
  if (*option == '-')
    PM_PUSH(request->arena, request->llvm_options, option);
  if (!own) {
    take_value(option, "cache-dir=", &request->thinlto_cache);
    take_value(option, "jobs=", &request->jobs);
    request->is_index_only |= pm_after(option, "thinlto-index-only") != NULL;
    return take_value(option, "sample-profile=", &request->sample_profile);
  }
  take_value(own, "profile=", &request->profile);
  if (!take_value(own, "linker=", &request->linker) && !take_value(own, "llvmgold=", &request->llvmgold) &&
      !take_value(own, "threads=", &request->threads) &&
      !take_value(own, "input-list=", &request->input_list))
    PM_PUSH(request->arena, request->stage_options, own);
  return true;
}

static bool is_set(const char *value) {
  return value && *value;
}

bool pm_request_has_profile(const pm_request *request) {
  return request->profile || is_set(request->sample_profile);
}

bool pm_request_has_thinlto_cache(const pm_request *request) {
  return is_set(request->thinlto_cache);
}

bool pm_request_may_rewrite(const pm_request *request) {
  bool may_rewrite = pm_request_has_profile(request);
  PM_EACH (option, request->stage_options)
    may_rewrite |= pm_after(*option, "flow-sensitive") || pm_after(*option, "count");
  return may_rewrite;
}

static void say(void *user, bool is_warning, const char *message) {
  (void)user;
  fprintf(stderr, "profmend: %s%s\n", is_warning ? "warning: " : "", message);
}

void pm_say_error(const char *message) {
  fprintf(stderr, "profmend: error: %s\n", message);
}

static bool set_default(const pm_request *request, profmend_link *link, const char *name, const char *value,
                        pm_error *error) {
  return !is_set(value) ||
         profmend_link_option(link, pm_arena_format(request->arena, "%s=%s", name, value), error);
}

profmend_link *pm_request_open(const pm_request *request, pm_error *error) {
  profmend_link *link = profmend_link_new(say, NULL);
  /* LLVM also takes "all", which is the stage's default, and reports other words itself. */
  const char *jobs = request->jobs ? request->jobs : request->threads;
  bool has_job_count = jobs && !jobs[strspn(jobs, "0123456789")];
  const char *cache = pm_request_has_thinlto_cache(request)
                          ? pm_arena_format(request->arena, "%s/profmend", request->thinlto_cache)
                          : NULL;
  PM_EACH (option, request->llvm_options)
    profmend_link_llvm_option(link, *option);
  bool ok = set_default(request, link, "profile", request->sample_profile, error) &&
            set_default(request, link, "cache", cache, error) &&
            set_default(request, link, "jobs", has_job_count ? jobs : NULL, error);
  PM_EACH (option, request->stage_options)
    ok = ok && profmend_link_option(link, *option, error);
  if (ok)
    return link;
  profmend_link_free(link);
  return NULL;
}

bool pm_request_check_output(const pm_request *request, bool is_relocatable, bool *is_wanted,
                             pm_error *error) {
  *is_wanted = !request->is_index_only && (!is_relocatable || pm_request_may_rewrite(request));
  if (request->is_index_only && pm_request_has_profile(request))
    return pm_fail(error,
                   "with thinlto-index-only, the backends read the objects as they are on disk, so a "
                   "profile given to this link would be ignored. Rewrite the objects first with `profmend "
                   "scan`, `mend` and `apply`, and index those without a profile: see distributed.md "
                   "in profmend's manual");
  return true;
}

const char *pm_cure_for_llvm_error(const char *message) {
  /* A probe's address is stored as its distance from the probe before it. */
  if (strstr(message, ".sleb128 expression is not absolute"))
    return "LLVM cannot write the pseudo-probes of a function that is split across sections, as under "
           "-fsplit-machine-functions or -fbasic-block-sections. Link without that option, or add "
           "-Wl,-plugin-opt=-sample-profile-remove-probe, which leaves the probes out of the output, and take "
           "the next profile from a link without either";
  return "";
}
