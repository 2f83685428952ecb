/* Any profile that is read can be flattened and written, and survives ExtBinary unchanged. */
#include "fuzzing.h"
#include "profile/edit.h"
#include "profile/flatten.h"
#include "profile/io.h"

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error = {{0}};
  const pm_profile *profile = pm_profile_parse(arena, names, input, &error);
  REQUIRE(profile || *error.message);
  if (!profile)
    return;
  REQUIRE(pm_profile_samples(pm_profile_flatten(arena, profile)) >= pm_profile_samples(profile));

  pm_buffer binary = {0}, text = {0}, text_again = {0};
  pm_profile_write(profile, PM_FORMAT_EXTBINARY, &binary);
  const pm_profile *again = pm_profile_parse(arena, names, pm_buffer_bytes(&binary), &error);
  REQUIRE(again);
  pm_profile_write(profile, PM_FORMAT_TEXT, &text);
  pm_profile_write(again, PM_FORMAT_TEXT, &text_again);
  REQUIRE(are_equal(&text, &text_again));
  pm_buffer_free(&binary);
  pm_buffer_free(&text);
  pm_buffer_free(&text_again);
}
