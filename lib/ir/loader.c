#include "ir/loader.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/options.h"
#include "profile/io.h"
#include "support/file.h"

/* The loader reads only files. Standard input is the one that needs no file system. */
static bool put_on_standard_input(const pm_profile *profile, pm_error *error) {
  pm_buffer bytes = {0};
  pm_profile_write(profile, PM_FORMAT_EXTBINARY, &bytes);
  int file = memfd_create("profile", MFD_CLOEXEC);
  bool ok = file >= 0 && pm_descriptor_write(file, pm_buffer_bytes(&bytes)) && !lseek(file, 0, SEEK_SET) &&
            dup2(file, STDIN_FILENO) >= 0;
  if (!ok)
    pm_fail(error, "cannot hand the profile to LLVM: %s", strerror(errno));
  if (file >= 0)
    close(file);
  pm_buffer_free(&bytes);
  return ok;
}

bool pm_module_load_profile(pm_module *module, const pm_profile *profile, bool is_flow_sensitive,
                            const pm_llvm_options *options, pm_error *error) {
  pm_backend_options shared = pm_backend_options_for(
      (pm_backend_facts){true, .fs_encoding = is_flow_sensitive ? PM_FS_COUNTED : PM_FS_NONE});
  for (const char *const *option = shared.list; *option; option++)
    pm_llvm_option(*option);
  PM_EACH (option, *options)
    pm_llvm_option(*option);
  pm_llvm_option("-profile-isfs=false"); /* The views hold no flow-sensitive bits. */
  pm_llvm_option("-sample-profile-file=-");
  pm_llvm_option("-disable-sample-loader-inlining");
  /* It would erase promotion history where this context is cold, and another may be hot. */
  pm_llvm_option("-profile-sample-block-accurate=false");
  return put_on_standard_input(profile, error) && pm_module_run_passes(module, "sample-profile", error);
}
