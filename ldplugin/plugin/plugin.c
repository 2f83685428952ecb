/* The plugin for gold, GNU ld and mold. It claims bitcode as LLVMgold would, runs the stage on the files that
 * the linker chose, and has LLVMgold compile the result.
 *
 * What it hands to LLVM and the linker lives in memory, under names in /proc/self/fd: LLVMgold and the
 * linkers end the process in many places, and there is then nothing to remove. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/output.h"
#include "llvmgold.h"
#include "preload/preload.h"
#include "profmend/input.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/hash.h"
#include "support/install.h"
#include "support/map.h"
#include "support/process.h"

enum ld_plugin_status onload(struct ld_plugin_tv *interface);

static struct {
  ld_plugin_message message;
  ld_plugin_get_symbols get_symbols_v2, get_symbols_v3;
  ld_plugin_add_input_file add_input_file;
  ld_plugin_register_claim_file register_claim_file;
  ld_plugin_register_all_symbols_read register_all_symbols_read;
  ld_plugin_register_cleanup register_cleanup;
  bool is_relocatable, is_gnu_ld, is_gold;
} linker;

static struct {
  pm_arena *arena;
  pm_request request;
  pm_line line;           /* The linker's. The plugin interface tells nothing of its other files, or of -s. */
  pm_words gold_options;  /* LLVMgold's own. */
  bool reads_own_bitcode; /* The LLVMgold in use is profmend's. */
  bool has_compiled;
  const char *folder; /* For edited copies of objects, or NULL. */
  profmend_link *link;
  pm_map archives_by_path;
  PM_VECTOR(profmend_input *) archives;
  PM_VECTOR(pm_file) files;
  pm_claims claims;
} plugin;

/* The linker's own message is short, as mold cuts long ones. */
static enum ld_plugin_status finish(bool ok, const pm_error *error) {
  if (ok)
    return LDPS_OK;
  pm_say_error(error->message);
  if (linker.message)
    linker.message(LDPL_FATAL, "profmend stopped the link");
  return LDPS_ERR;
}

static int compare_offset(const void *offset, const void *member) {
  return PM_COMPARE(*(const uint64_t *)offset, ((const profmend_member *)member)->offset);
}

static bool find_in_archive(pm_claim *claim, pm_error *error) {
  uint64_t key = pm_hash_text(claim->file.name), offset = (uint64_t)claim->file.offset;
  profmend_input *archive = pm_map_get(&plugin.archives_by_path, key);
  if (!archive) {
    archive = profmend_input_open(claim->file.name, error);
    if (!archive)
      return false;
    *pm_map_slot(plugin.arena, &plugin.archives_by_path, key) = archive;
    PM_PUSH(plugin.arena, plugin.archives, archive);
  }
  const profmend_member *member =
      bsearch(&offset, archive->members, archive->member_count, sizeof *member, compare_offset);
  if (!member)
    return pm_fail(error, "%s: changed during the link", claim->file.name);
  claim->member = *member;
  claim->bitcode = profmend_object_bitcode(member->bytes);
  return true;
}

/* A thin archive's members come this way too, and from GNU ld each archive as a whole. */
static bool find_in_file(pm_claim *claim, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, claim->file.name, error))
    return false;
  claim->member = (profmend_member){.label = claim->file.name, .path = claim->file.name, .bytes = file.bytes};
  claim->bitcode = profmend_object_bitcode(file.bytes);
  if (claim->bitcode.size)
    PM_PUSH(plugin.arena, plugin.files, file);
  else
    pm_file_close(&file);
  return true;
}

/* Maps the file itself, since the linkers differ in how long their own views of it last. */
static bool claim_bitcode(const struct ld_plugin_input_file *file, int *is_claimed, pm_error *error) {
  pm_claim claim = {.file = *file};
  claim.file.name = pm_arena_string(plugin.arena, file->name);
  if (!file->offset)
    profmend_link_note_input(plugin.link, file->name);
  if (!(file->offset ? find_in_archive : find_in_file)(&claim, error))
    return false;
  if (!claim.bitcode.size)
    return true;
  /* LLVM's own complaint about later bitcode names neither the cause nor the cure. */
  if (plugin.reads_own_bitcode && !profmend_bitcode_check_version(claim.bitcode, error))
    return pm_fail_within(error, "%s", claim.member.label);
  *is_claimed = pm_llvmgold_claim(&claim, error);
  PM_PUSH(plugin.arena, plugin.claims, claim);
  return *is_claimed;
}

static bool prevails(const struct ld_plugin_symbol *symbol) {
  return symbol->resolution == LDPR_PREVAILING_DEF || symbol->resolution == LDPR_PREVAILING_DEF_IRONLY ||
         symbol->resolution == LDPR_PREVAILING_DEF_IRONLY_EXP;
}

/* gold and mold also offer archive members that they end up not using. GNU ld does not, and lacks version 3.
 */
static bool choose(pm_claims *chosen, pm_error *error) {
  ld_plugin_get_symbols get_symbols = linker.get_symbols_v3 ? linker.get_symbols_v3 : linker.get_symbols_v2;
  PM_EACH (claim, plugin.claims) {
    enum ld_plugin_status status =
        get_symbols(claim->file.handle, (int)claim->symbols.count, claim->symbols.items);
    if (status == LDPS_NO_SYMS)
      continue;
    if (status != LDPS_OK)
      return pm_fail(error, "%s: the linker did not resolve its symbols", claim->member.label);
    size_t module = profmend_link_add(plugin.link, &claim->member);
    PM_EACH (symbol, claim->symbols) {
      if (pm_symbol_is_defined(symbol) && !prevails(symbol))
        profmend_link_discard(plugin.link, module, symbol->name);
      if (symbol->resolution == LDPR_RESOLVED_EXEC || symbol->resolution == LDPR_PREEMPTED_REG)
        profmend_link_note_native(plugin.link, symbol->name);
    }
    PM_PUSH(plugin.arena, *chosen, *claim);
  }
  return true;
}

static const char *path_of(int descriptor) {
  return pm_arena_format(plugin.arena, PM_DESCRIPTOR_FOLDER "%d", descriptor);
}

static bool add_backend_profile(pm_words *options, pm_error *error) {
  pm_bytes profile = profmend_link_backend_profile(plugin.link);
  if (!profile.size)
    return true;
  int descriptor = memfd_create("profile", MFD_CLOEXEC);
  if (descriptor < 0 || !pm_descriptor_write(descriptor, profile))
    return pm_fail(error, "cannot hold the mended profile: %s", strerror(errno));
  typeof(&profmend_preload_serve) serve = dlsym(RTLD_DEFAULT, "profmend_preload_serve");
  if (serve)
    serve(descriptor);
  PM_PUSH(plugin.arena, *options, "disable-verify");
  PM_PUSH(plugin.arena, *options,
          pm_arena_format(plugin.arena, "sample-profile=%s", serve ? "-" : path_of(descriptor)));
  return true;
}

static bool add_backend_options(pm_error *error) {
  pm_words options = {0};
  for (const char *const *option = profmend_link_llvm_options(plugin.link); *option; option++)
    PM_PUSH(plugin.arena, options, pm_arena_string(plugin.arena, *option));
  PM_EACH (option, plugin.request.llvm_options)
    PM_PUSH(plugin.arena, options, *option);
  return add_backend_profile(&options, error) && pm_llvmgold_start(options, error);
}

static bool write_input_list(pm_error *error) {
  if (!plugin.request.input_list)
    return true;
  pm_buffer list = {0};
  for (const char *const *path = profmend_link_dependencies(plugin.link); *path; path++)
    pm_buffer_append(&list, *path, strlen(*path) + 1);
  bool ok = pm_file_write(plugin.request.input_list, pm_buffer_bytes(&list), error);
  pm_buffer_free(&list);
  return ok;
}

static bool add_shapes(const char *model_path, pm_error *error) {
  pm_bytes shapes = profmend_link_shapes(plugin.link);
  if (!shapes.size)
    return true;
  int descriptor = memfd_create("shapes", MFD_CLOEXEC);
  if (descriptor < 0)
    return pm_fail(error, "cannot store shapes: %s", strerror(errno));
  pm_file model;
  bool ok = pm_file_open(&model, model_path, error) &&
            profmend_object_write_shapes(descriptor, model.bytes, shapes, linker.is_gnu_ld, error) &&
            (linker.add_input_file(path_of(descriptor)) == LDPS_OK ||
             pm_fail(error, "the linker refused the object with the shapes"));
  pm_file_close(&model);
  return ok;
}

/* gold aborts a relocatable link on the relocations of this section, which only lld reads. The object may lie
 * in a cache, so a copy is edited. */
static bool drop_call_graph_profile(const char **path, uint32_t number, pm_error *error) {
  if (!plugin.folder)
    plugin.folder = pm_folder_make_temporary(plugin.arena, error);
  if (!plugin.folder)
    return false;
  const char *original = *path;
  *path = pm_arena_format(plugin.arena, "%s/%u.o", plugin.folder, number);
  const char *arguments[] = {pm_llvm_path(plugin.arena, PM_OBJCOPY),
                             "--remove-section=.llvm.call-graph-profile",
                             "--",
                             original,
                             *path,
                             NULL};
  return pm_process_run(arguments, (pm_launch){0}, error);
}

static bool add_objects(pm_words objects, pm_error *error) {
  for (uint32_t i = 0; i < objects.count; i++) {
    const char *path = objects.items[i];
    if (linker.is_relocatable && linker.is_gold && !drop_call_graph_profile(&path, i, error))
      return false;
    if (linker.add_input_file(path) != LDPS_OK)
      return pm_fail(error, "%s: the linker refused this object from LTO", path);
  }
  return !objects.count || add_shapes(objects.items[0], error);
}

static bool mend_and_compile(pm_error *error) {
  pm_claims chosen = {0};
  if (!choose(&chosen, error) || !profmend_link_run(plugin.link, error) || !write_input_list(error))
    return false;
  for (uint32_t module = 0; module < chosen.count; module++) {
    pm_bytes rewritten = profmend_link_bitcode(plugin.link, module);
    if (rewritten.size)
      chosen.items[module].bitcode = rewritten;
  }
  pm_words objects;
  return add_backend_options(error) && pm_llvmgold_compile(chosen, &objects, error) &&
         add_objects(objects, error);
}

static enum ld_plugin_status on_file(const struct ld_plugin_input_file *file, int *is_claimed) {
  pm_error error;
  *is_claimed = 0;
  /* The native objects that come out of LTO are offered as well. */
  return finish(!plugin.link || claim_bitcode(file, is_claimed, &error), &error);
}

static enum ld_plugin_status on_all_symbols_read(void) {
  pm_error error;
  bool ok = mend_and_compile(&error);
  plugin.has_compiled = ok;
  profmend_link_free(plugin.link);
  plugin.link = NULL;
  PM_EACH (archive, plugin.archives)
    profmend_input_close(*archive);
  PM_EACH (file, plugin.files)
    pm_file_close(file);
  return finish(ok, &error);
}

/* Under ld.profmend, which has asked for the list of dependencies, that program strips the output. */
static enum ld_plugin_status on_cleanup(void) {
  pm_error error;
  pm_folder_remove(plugin.folder);
  if (plugin.has_compiled && !plugin.request.input_list && !pm_line_strip_probes(&plugin.line, &error)) {
    pm_say_error(error.message);
    pm_line_remove_output(&plugin.line);
    _exit(EXIT_FAILURE);
  }
  return pm_llvmgold_clean_up();
}

static void read_option(const char *given) {
  const char *option = pm_arena_string(plugin.arena, given);
  if (!pm_request_take(&plugin.request, option) && *option != '-')
    PM_PUSH(plugin.arena, plugin.gold_options, option);
}

static void read_entry(const struct ld_plugin_tv *entry) {
  switch (entry->tv_tag) {
  case LDPT_OPTION:
    read_option(entry->tv_u.tv_string);
    break;
  case LDPT_LINKER_OUTPUT:
    linker.is_relocatable = entry->tv_u.tv_val == LDPO_REL;
    break;
  case LDPT_GNU_LD_VERSION:
    linker.is_gnu_ld = true;
    break;
  case LDPT_GOLD_VERSION:
    linker.is_gold = true;
    break;
  case LDPT_MESSAGE:
    linker.message = entry->tv_u.tv_message;
    break;
  case LDPT_GET_SYMBOLS_V2:
    linker.get_symbols_v2 = entry->tv_u.tv_get_symbols;
    break;
  case LDPT_GET_SYMBOLS_V3:
    linker.get_symbols_v3 = entry->tv_u.tv_get_symbols;
    break;
  case LDPT_ADD_INPUT_FILE:
    linker.add_input_file = entry->tv_u.tv_add_input_file;
    break;
  case LDPT_REGISTER_CLAIM_FILE_HOOK:
    linker.register_claim_file = entry->tv_u.tv_register_claim_file;
    break;
  case LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK:
    linker.register_all_symbols_read = entry->tv_u.tv_register_all_symbols_read;
    break;
  case LDPT_REGISTER_CLEANUP_HOOK:
    linker.register_cleanup = entry->tv_u.tv_register_cleanup;
    break;
  default:
    break;
  }
}

static bool stand_aside(pm_error *error) {
  PM_EACH (option, plugin.request.llvm_options)
    PM_PUSH(plugin.arena, plugin.gold_options, *option);
  if (plugin.request.sample_profile)
    PM_PUSH(plugin.arena, plugin.gold_options,
            pm_arena_format(plugin.arena, "sample-profile=%s", plugin.request.sample_profile));
  return pm_llvmgold_hand_over(plugin.gold_options, error);
}

static bool take_part(pm_error *error) {
  if (!linker.message || !linker.get_symbols_v2 || !linker.add_input_file || !linker.register_claim_file ||
      !linker.register_all_symbols_read || !linker.register_cleanup)
    return pm_fail(error,
                   "this program lacks parts of the linker plugin interface; use gold, GNU ld or mold");
  linker.register_claim_file(on_file);
  linker.register_all_symbols_read(on_all_symbols_read);
  linker.register_cleanup(on_cleanup);
  return pm_llvmgold_start(plugin.gold_options, error);
}

/* Rewritten bitcode is in the format of profmend's LLVM, which an older plugin could not read. */
static bool open_llvmgold(const struct ld_plugin_tv *interface, pm_error *error) {
  const char *path = plugin.request.llvmgold, *own = pm_llvm_path(plugin.arena, PM_LLVMGOLD);
  if (!path || pm_request_may_rewrite(&plugin.request))
    path = own;
  plugin.reads_own_bitcode = pm_file_is_same(path, own);
  return pm_llvmgold_open(plugin.arena, path, interface, error);
}

/* A linker that is told to stop deletes its output, which may be the very file to be spared. */
static void check_files(void) {
  pm_error error;
  pm_line_read(&plugin.line, plugin.arena, pm_process_arguments(plugin.arena, getpid()));
  plugin.line.is_relocatable = linker.is_relocatable;
  pm_line_note_files(&plugin.line, plugin.link);
  if (!pm_line_check_files(&plugin.line, plugin.link, &error)) {
    pm_say_error(error.message);
    _exit(EXIT_FAILURE);
  }
}

enum ld_plugin_status onload(struct ld_plugin_tv *interface) {
  plugin.request.arena = plugin.arena = pm_arena_new();
  for (const struct ld_plugin_tv *entry = interface; entry->tv_tag != LDPT_NULL; entry++)
    read_entry(entry);
  pm_error error;
  plugin.link = pm_request_open(&plugin.request, &error);
  if (!plugin.link)
    return finish(false, &error);
  check_files();
  bool is_wanted;
  return finish(pm_request_check_output(&plugin.request, linker.is_relocatable, &is_wanted, &error) &&
                    open_llvmgold(interface, &error) && (is_wanted ? take_part(&error) : stand_aside(&error)),
                &error);
}
