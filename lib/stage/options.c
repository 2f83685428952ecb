#include "stage/options.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "support/bytes.h"
#include "support/threads.h"

typedef enum value_type { PATH, PATHS, SWITCH, FORMAT, COUNT, SIZE, PERCENT } value_type;

static const char *const expected[] = {
    [PATHS] = "a path",
    [SWITCH] = "yes, no, or no value",
    [FORMAT] = "text or extbinary",
    [COUNT] = "a whole number from 0 to 4096",
    [SIZE] = "a size such as 500M or 2G",
    [PERCENT] = "a percentage from 0 to 100",
};

static const struct {
  const char *name;
  value_type type;
  size_t offset;
} known[] = {
    {"profile", PATH, offsetof(pm_options, profile)},
    {"binary", PATH, offsetof(pm_options, binary)},
    {"renames", PATHS, offsetof(pm_options, renames)},
    {"count", SWITCH, offsetof(pm_options, counts)},
    {"flow-sensitive", SWITCH, offsetof(pm_options, is_flow_sensitive)},
    {"emit", PATH, offsetof(pm_options, emit)},
    {"emit-format", FORMAT, offsetof(pm_options, emits_text)},
    {"report", PATH, offsetof(pm_options, report)},
    {"min-matched", PERCENT, offsetof(pm_options, min_matched)},
    {"quiet", SWITCH, offsetof(pm_options, is_quiet)},
    {"jobs", COUNT, offsetof(pm_options, jobs)},
    {"cache", PATH, offsetof(pm_options, cache)},
    {"cache-size", SIZE, offsetof(pm_options, cache_size)},
    {"test-ignore-checksums", SWITCH, offsetof(pm_options, ignores_checksums)},
    {"test-forget-promotions", SWITCH, offsetof(pm_options, forgets_promotions)},
};

pm_options pm_options_default(void) {
  return (pm_options){.cache_size = (uint64_t)4 << 30};
}

uint32_t pm_options_threads(const pm_options *options) {
  return options->jobs ? (uint32_t)options->jobs : pm_processor_count();
}

static bool parse_choice(const char *value, const char *yes, const char *no, bool *choice) {
  *choice = !strcasecmp(value, yes);
  return *choice || !strcasecmp(value, no);
}

/* Reads digits with an optional fraction, in any locale, and returns what follows; NULL without digits. */
static const char *parse_decimal(const char *text, double *number) {
  const char *start = text;
  double unit = 1;
  for (*number = 0; isdigit((unsigned char)*text); text++)
    *number = *number * 10 + (*text - '0');
  if (*text == '.' && isdigit((unsigned char)text[1]))
    for (text++; isdigit((unsigned char)*text); text++, unit *= 10)
      *number = *number * 10 + (*text - '0');
  *number /= unit;
  return text > start ? text : NULL;
}

static bool parse_size(double number, const char *suffix, uint64_t *size) {
  static const char units[] = "KMGT";
  const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
  if (unit) {
    number *= (double)((uint64_t)1 << 10 * (unit - units + 1));
    suffix++;
  }
  *size = number < 0x1p63 ? (uint64_t)number : UINT64_MAX;
  return !*suffix || !strcasecmp(suffix, "B") || (unit && !strcasecmp(suffix, "iB"));
}

static bool parse_number(value_type type, const char *value, void *field) {
  double number;
  const char *rest = parse_decimal(value, &number);
  if (!rest)
    return false;
  if (type == SIZE)
    return parse_size(number, rest, field);
  if (type == PERCENT) {
    *(double *)field = number;
    return number <= 100 && (!*rest || !strcmp(rest, "%"));
  }
  if (*rest || number > 4096 || strchr(value, '.'))
    return false;
  *(uint64_t *)field = (uint64_t)number;
  return true;
}

static bool parse_value(pm_arena *arena, pm_options *options, value_type type, const char *value,
                        void *field) {
  switch (type) {
  case PATH:
    *(const char **)field = *value ? pm_arena_string(arena, value) : NULL;
    return true;
  case PATHS:
    if (*value)
      PM_PUSH(arena, options->renames, pm_arena_string(arena, value));
    return *value;
  case SWITCH:
    return parse_choice(value, "yes", "no", field) || parse_choice(value, "true", "false", field) ||
           parse_choice(value, "1", "0", field);
  case FORMAT:
    return parse_choice(value, "text", "extbinary", field);
  default:
    return parse_number(type, value, field);
  }
}

static bool refuse_unknown(const char *option, int length, pm_error *error) {
  pm_buffer list = {0};
  for (size_t i = 0; i < PM_LENGTH(known); i++)
    if (strncmp(known[i].name, "test-", strlen("test-")) != 0)
      pm_buffer_format(&list, "%s%s", i ? ", " : "", known[i].name);
  pm_fail(error, "unknown option profmend-%.*s. The options are: linker, %.*s", length, option,
          (int)list.size, (const char *)list.data);
  pm_buffer_free(&list);
  return false;
}

bool pm_options_set(pm_arena *arena, pm_options *options, const char *option, pm_error *error) {
  size_t length = strcspn(option, "=");
  for (size_t i = 0; i < PM_LENGTH(known); i++) {
    if (strlen(known[i].name) != length || strncmp(option, known[i].name, length) != 0)
      continue;
    value_type type = known[i].type;
    void *field = (char *)options + known[i].offset;
    if (!option[length] && type != SWITCH)
      return pm_fail(error, "profmend-%s needs a value, as in profmend-%s=VALUE", option, option);
    /* An empty variable in a build script must not quietly drop the profile. */
    if (type == PATH && !option[length + 1] && field != &options->cache)
      return pm_fail(error, "profmend-%s: expected a path", option);
    return parse_value(arena, options, type, option[length] ? option + length + 1 : "yes", field) ||
           pm_fail(error, "profmend-%s: expected %s", option, expected[type]);
  }
  return refuse_unknown(option, (int)length, error);
}

void pm_options_drop_profile_if_counting(pm_options *options) {
  if (options->counts)
    *options = (pm_options){.counts = true,
                            .cache = options->cache,
                            .is_quiet = options->is_quiet,
                            .jobs = options->jobs,
                            .cache_size = options->cache_size};
}

bool pm_options_check(const pm_options *options, pm_error *error) {
  const char *needy = options->emit              ? "emit"
                      : options->report          ? "report"
                      : options->min_matched > 0 ? "min-matched"
                      : options->binary          ? "binary"
                      : options->renames.count   ? "renames"
                                                 : NULL;
  return options->profile || !needy ||
         pm_fail(error, "profmend-%s needs a profile. Give one with profmend-profile=FILE", needy);
}
