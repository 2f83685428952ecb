/* LLVMgold notes a file's size and symbols when it claims it, long before the linker has chosen the files
 * that the stage must see together. Rewritten bitcode cannot be slipped in later, so each file is claimed
 * twice:
 *
 *   1. As the linker offers it, under the linker's handle. This gives the linker the symbols. When LLVMgold
 *      asks about this claim at the end, it is told that the file is not part of the link.
 *   2. Once the stage has run, with the final bitcode, under a handle of ours. The linker hears nothing of
 *      it, and LLVMgold's questions are answered from the resolutions of the first claim.
 *
 * Files that did not change are claimed again as well, which keeps the link order. */
#include "llvmgold.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/hash.h"
#include "support/map.h"

#define TWO_PLUGINS                                                                                     \
  "the link loads both LLVMgold.so and profmend's plugin. Link with -fuse-ld=profmend, or leave -flto " \
  "off the link line so that clang does not add its own plugin"

static struct {
  pm_arena *arena;
  ld_plugin_onload onload;
  PM_VECTOR(struct ld_plugin_tv) interface; /* The linker's, without options. */
  ld_plugin_message message;
  ld_plugin_add_symbols add_symbols;

  ld_plugin_claim_file_handler claim_hook;
  ld_plugin_all_symbols_read_handler compile_hook;
  ld_plugin_cleanup_handler cleanup_hook;

  pm_claim *claiming;
  bool was_viewed;
  pm_claims chosen;
  pm_words objects;
} proxy;

/* The claim behind a handle of ours; NULL for one of the linker's. */
static const pm_claim *second_claim(const void *handle) {
  uintptr_t offset = (uintptr_t)handle - (uintptr_t)proxy.chosen.items;
  return offset < proxy.chosen.count * sizeof(pm_claim) ? handle : NULL;
}

static enum ld_plugin_status register_claim(ld_plugin_claim_file_handler hook) {
  proxy.claim_hook = hook;
  return LDPS_OK;
}

static enum ld_plugin_status register_compile(ld_plugin_all_symbols_read_handler hook) {
  proxy.compile_hook = hook;
  return LDPS_OK;
}

static enum ld_plugin_status register_cleanup(ld_plugin_cleanup_handler hook) {
  proxy.cleanup_hook = hook;
  return LDPS_OK;
}

/* LLVMgold does not say which file it could not read. Backend threads call this too. */
__attribute__((format(printf, 2, 3))) static enum ld_plugin_status message(int level, const char *format,
                                                                           ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  if (vasprintf(&text, format, arguments) < 0)
    text = pm_checked(NULL);
  va_end(arguments);
  if (*pm_cure_for_llvm_error(text))
    pm_say_error(pm_cure_for_llvm_error(text));
  enum ld_plugin_status status = proxy.claiming
                                     ? proxy.message(level, "%s: %s", proxy.claiming->member.label, text)
                                     : proxy.message(level, "%s", text);
  free(text);
  return status;
}

static enum ld_plugin_status add_symbols(void *handle, int count, const struct ld_plugin_symbol *symbols) {
  if (second_claim(handle))
    return LDPS_OK;
  PM_RESERVE(proxy.arena, proxy.claiming->symbols, (size_t)count);
  for (int i = 0; i < count; i++) {
    struct ld_plugin_symbol symbol = symbols[i];
    symbol.name = pm_arena_string(proxy.arena, symbol.name);
    PM_PUSH(proxy.arena, proxy.claiming->symbols, symbol);
  }
  return proxy.add_symbols(handle, count, symbols);
}

/* A split LTO unit can list one name twice: defined in one half and undefined in the other. */
static uint64_t symbol_key(const struct ld_plugin_symbol *symbol) {
  return pm_hash_add(pm_hash_text(symbol->name), pm_symbol_is_defined(symbol));
}

static enum ld_plugin_status get_symbols(const void *handle, int count, struct ld_plugin_symbol *symbols) {
  const pm_claim *claim = second_claim(handle);
  if (!claim)
    return LDPS_NO_SYMS;
  pm_map by_key = {0};
  for (uint32_t i = 0; i < (uint32_t)count; i++) {
    const struct ld_plugin_symbol *known = i < claim->symbols.count ? &claim->symbols.items[i] : NULL;
    if (!known || known->def != symbols[i].def || strcmp(known->name, symbols[i].name) != 0) {
      if (!by_key.count)
        PM_EACH (symbol, claim->symbols)
          *pm_map_slot(proxy.arena, &by_key, symbol_key(symbol)) = symbol;
      known = pm_map_get(&by_key, symbol_key(&symbols[i]));
    }
    bool is_defined = pm_symbol_is_defined(&symbols[i]);
    if (!known && is_defined && !pm_after(symbols[i].name, PROFMEND_COUNTING_PREFIX))
      return message(LDPL_FATAL, "%s: profmend's rewrite defines the new symbol %s", claim->member.label,
                     symbols[i].name);
    symbols[i].resolution = known ? known->resolution : is_defined ? LDPR_PREVAILING_DEF : LDPR_UNDEF;
  }
  return LDPS_OK;
}

static enum ld_plugin_status get_view(const void *handle, const void **view) {
  const pm_claim *claim = proxy.claiming ? proxy.claiming : second_claim(handle);
  if (!claim)
    return LDPS_BAD_HANDLE;
  proxy.was_viewed = true;
  *view = claim->bitcode.data;
  return LDPS_OK;
}

/* LLVMgold calls these two only to keep a view alive, and ours never go away. */
static enum ld_plugin_status get_input_file(const void *handle, struct ld_plugin_input_file *file) {
  *file = (struct ld_plugin_input_file){.name = "", .fd = -1, .handle = (void *)handle};
  return LDPS_OK;
}

static enum ld_plugin_status release_input_file(const void *handle) {
  (void)handle;
  return LDPS_OK;
}

static enum ld_plugin_status add_input_file(const char *path) {
  PM_PUSH(proxy.arena, proxy.objects, pm_arena_string(proxy.arena, path));
  return LDPS_OK;
}

static struct ld_plugin_tv replacement(struct ld_plugin_tv entry) {
  switch (entry.tv_tag) {
  case LDPT_REGISTER_CLAIM_FILE_HOOK:
    entry.tv_u.tv_register_claim_file = register_claim;
    break;
  case LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK:
    entry.tv_u.tv_register_all_symbols_read = register_compile;
    break;
  case LDPT_REGISTER_CLEANUP_HOOK:
    entry.tv_u.tv_register_cleanup = register_cleanup;
    break;
  case LDPT_MESSAGE:
    proxy.message = entry.tv_u.tv_message;
    entry.tv_u.tv_message = message;
    break;
  case LDPT_ADD_SYMBOLS:
    proxy.add_symbols = entry.tv_u.tv_add_symbols;
    entry.tv_u.tv_add_symbols = add_symbols;
    break;
  case LDPT_ADD_INPUT_FILE:
    entry.tv_u.tv_add_input_file = add_input_file;
    break;
  case LDPT_GET_SYMBOLS_V2:
  case LDPT_GET_SYMBOLS_V3:
    entry.tv_u.tv_get_symbols = get_symbols;
    break;
  case LDPT_GET_VIEW:
    entry.tv_u.tv_get_view = get_view;
    break;
  case LDPT_GET_INPUT_FILE:
    entry.tv_u.tv_get_input_file = get_input_file;
    break;
  case LDPT_RELEASE_INPUT_FILE:
    entry.tv_u.tv_release_input_file = release_input_file;
    break;
  default:
    break;
  }
  return entry;
}

static int is_llvmgold(struct dl_phdr_info *library, size_t size, void *user) {
  (void)size, (void)user;
  return pm_after(basename(library->dlpi_name), "LLVMgold") != NULL;
}

bool pm_llvmgold_open(pm_arena *arena, const char *path, const struct ld_plugin_tv *linker, pm_error *error) {
  if (dl_iterate_phdr(is_llvmgold, NULL))
    return pm_fail(error, TWO_PLUGINS);
  void *library = dlopen(path, RTLD_LAZY);
  proxy.onload = library ? (ld_plugin_onload)dlsym(library, "onload") : NULL;
  if (!proxy.onload)
    return pm_fail(error, "cannot load LLVM's linker plugin: %s", dlerror());
  proxy.arena = arena;
  for (; linker->tv_tag != LDPT_NULL; linker++)
    if (linker->tv_tag != LDPT_OPTION)
      PM_PUSH(arena, proxy.interface, *linker);
  return true;
}

static bool call_onload(pm_words options, bool is_proxied, pm_error *error) {
  struct ld_plugin_tv *vector =
      PM_NEW(proxy.arena, struct ld_plugin_tv, proxy.interface.count + options.count + 1);
  struct ld_plugin_tv *next = vector;
  PM_EACH (entry, proxy.interface)
    *next++ = is_proxied ? replacement(*entry) : *entry;
  PM_EACH (option, options)
    *next++ = (struct ld_plugin_tv){LDPT_OPTION, {.tv_string = *option}};
  return proxy.onload(vector) == LDPS_OK || pm_fail(error, "LLVM's linker plugin did not start");
}

bool pm_llvmgold_hand_over(pm_words options, pm_error *error) {
  return call_onload(options, false, error);
}

bool pm_llvmgold_start(pm_words options, pm_error *error) {
  return call_onload(options, true, error);
}

static bool claim_as(pm_claim *claim, const char *name, void *handle, pm_error *error) {
  struct ld_plugin_input_file file = {name, -1, claim->file.offset, (off_t)claim->bitcode.size, handle};
  int is_claimed = 0;
  proxy.claiming = claim;
  proxy.was_viewed = false;
  enum ld_plugin_status status = proxy.claim_hook(&file, &is_claimed);
  proxy.claiming = NULL;
  /* A linker that loads LLVMgold after us gets the same copy, and takes our place in its globals. */
  if (!proxy.was_viewed)
    return pm_fail(error, TWO_PLUGINS);
  return (status == LDPS_OK && is_claimed) ||
         pm_fail(error, "%s: LLVM cannot read its bitcode", claim->member.label);
}

bool pm_llvmgold_claim(pm_claim *claim, pm_error *error) {
  /* LLVMgold wants each claim's name to be unique, and the second needs the real one. */
  return claim_as(claim, pm_arena_format(proxy.arena, "%s (as offered)", claim->file.name),
                  claim->file.handle, error);
}

bool pm_llvmgold_compile(pm_claims chosen, pm_words *objects, pm_error *error) {
  proxy.chosen = chosen;
  PM_EACH (claim, chosen)
    if (!claim_as(claim, claim->file.name, claim, error))
      return false;
  bool ok = proxy.compile_hook() == LDPS_OK;
  *objects = proxy.objects;
  return ok || pm_fail(error, "LLVM could not compile the bitcode");
}

enum ld_plugin_status pm_llvmgold_clean_up(void) {
  return proxy.cleanup_hook ? proxy.cleanup_hook() : LDPS_OK;
}
