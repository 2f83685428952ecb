#include "common/request.h"

#include <stdio.h>
#include <string.h>

#define TEXT_OF(token) #token
#define TEXT_OF_VALUE(macro) TEXT_OF(macro)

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
  if (!own) {
    take_value(option, "cache-dir=", &request->thinlto_cache);
    take_value(option, "jobs=", &request->jobs);
    request->is_index_only |= pm_after(option, "thinlto-index-only") != NULL;
    return take_value(option, "sample-profile=", &request->sample_profile);
  }
  take_value(own, "profile=", &request->profile);
  if (!take_value(own, "linker=", &request->linker) && !take_value(own, "llvmgold=", &request->llvmgold) &&
      !take_value(own, "threads=", &request->threads) && !take_value(own, "receipt=", &request->receipt))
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

const char *pm_request_cache(const pm_request *request) {
  const char *cache = NULL;
  if (pm_request_has_thinlto_cache(request))
    cache = pm_arena_format(request->arena, "%s/profmend", request->thinlto_cache);
  PM_EACH (option, request->stage_options)
    take_value(*option, "cache=", &cache);
  return is_set(cache) ? cache : NULL;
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
  bool ok = set_default(request, link, "profile", request->sample_profile, error) &&
            set_default(request, link, "cache", pm_request_cache(request), error) &&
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
  *is_wanted = !is_relocatable && !request->is_index_only;
  if (request->is_index_only && pm_request_has_profile(request))
    return pm_fail(
        error,
        "with thinlto-index-only or a distributor, the backends read the objects as they are on disk, so a "
        "profile given to this link would be ignored. Rewrite the objects first with `profmend "
        "scan`, `mend` and `apply`, and index those without a profile: see distributed.md "
        "in profmend's manual");
  if (is_relocatable && request->profile)
    say(NULL, true,
        "the profile is not used in a relocatable link (-r), which sees only part of the program. Give the "
        "bitcode objects to the final link instead");
  return true;
}

const char *pm_cure_for_llvm_error(const char *message) {
  const char *producer = strstr(message, "Producer: 'LLVM");
  if (!producer || strtol(producer + strlen("Producer: 'LLVM"), NULL, 10) <= PROFMEND_LLVM_MAJOR)
    return "";
  return "the bitcode is newer than profmend's LLVM " TEXT_OF_VALUE(PROFMEND_LLVM_MAJOR) ". Compile with clang " TEXT_OF_VALUE(
      PROFMEND_LLVM_MAJOR) ", or build profmend with -DPROFMEND_LLVM_CONFIG= set to the compiler's llvm-config";
}
