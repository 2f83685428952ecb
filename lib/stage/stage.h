/* The state of one link, and the steps that link.c takes it through. */
#pragma once

#include "match/match.h"
#include "profmend/input.h"
#include "profmend/link.h"
#include "profmend/report.h"
#include "stage/cache.h"
#include "stage/llvm_options.h"
#include "stage/options.h"
#include "stage/pool.h"
#include "stage/slice.h"
#include "support/file.h"
#include "support/outputs.h"

typedef struct pm_link_module {
  const char *name;
  pm_bytes bitcode;     /* Empty when it came as a scan, or as native code. */
  pm_bytes stored_scan; /* Empty when it has none. */
  pm_scan *scan;
  pm_map discarded;          /* As in pm_program_module. */
  pm_key content, rewriting; /* The bitcode's, and the cache key of `rewritten`. */
  pm_bytes rewritten;
} pm_link_module;

/* A file besides bitcode that the result depends on. */
typedef struct pm_source {
  const char *path;
  pm_file file;
} pm_source;

/* What a run makes besides bitcode. */
typedef enum pm_product {
  PM_PRODUCT_SHAPES,
  PM_PRODUCT_BACKEND_PROFILE,
  PM_PRODUCT_EMITTED_PROFILE,
  PM_PRODUCT_REPORT,
  PM_PRODUCT_MESSAGES, /* Each is a byte that says whether it warns, then text and a zero byte. */
  PM_PRODUCT_COUNT
} pm_product;

/* What is known of the whole program. It is most of a link's memory, and is freed before LLVM's backends
 * start. */
typedef struct pm_mending {
  pm_arena *arena; /* Also holds the modules' scans. */
  pm_names names;
  pm_profile *profile, *mended;
  pm_shapes recorded_shapes, old_shapes; /* Of all binaries in the profile, and of this one. */
  pm_program *program;
  pm_findings findings;
  pm_slicer *slicer;
} pm_mending;

struct profmend_link {
  pm_arena *arena, *rewritten_arena;
  profmend_listener *listener;
  void *user;
  pm_options options;
  pm_llvm_options llvm_options;
  profmend_output output;               /* Its path is NULL outside a linker. */
  pm_paths other_inputs, other_outputs; /* The caller's. */
  pm_key request;                       /* Of the options and resolutions that the result depends on. */
  PM_VECTOR(pm_link_module) modules;
  PM_VECTOR(profmend_input *) opened;
  PM_VECTOR(pm_source) sources; /* The profile, the binary if there is one, then rename files. */
  PM_VECTOR(const char *) dependencies;
  pm_pool pool;
  pm_cache cache;

  pm_mending mending;
  pm_match_options matching;
  profmend_report_format report_format;
  size_t report_top;
  pm_buffer slice;

  pm_fs_encoding fs_encoding;
  bool is_preinlined; /* The mended profile is. */
  pm_backend_options backend_options;
  pm_buffer products[PM_PRODUCT_COUNT];
};

/* sources.c */
bool pm_stage_open_sources(profmend_link *link, pm_error *error);
bool pm_stage_read_sources(profmend_link *link, pm_error *error);
bool pm_stage_write_product(const profmend_link *link, pm_product product, const char *path, pm_error *error);

/* modules.c */
bool pm_stage_scan(profmend_link *link, pm_error *error);
bool pm_stage_apply(profmend_link *link, pm_error *error);

/* mend.c */
bool pm_stage_mend(profmend_link *link, pm_error *error);
void pm_stage_store_shapes(profmend_link *link);

/* reporting.c */
bool pm_stage_prepare_matching(profmend_link *link, pm_error *error);
bool pm_stage_report(profmend_link *link, pm_error *error);

/* memo.c: the cache entry for a whole run. */
bool pm_stage_recall(profmend_link *link);
void pm_stage_remember(profmend_link *link);

/* messages.c */
void pm_stage_warn(profmend_link *link, const char *format, ...) __attribute__((format(printf, 2, 3)));
void pm_stage_advise(profmend_link *link);
void pm_stage_summarise(profmend_link *link);
void pm_stage_tell(profmend_link *link);
