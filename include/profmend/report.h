/* What mending found, for people and for CI. docs/report.md describes the forms. An output of "-" is standard
 * output; a file appears whole or not at all. */
#ifndef PROFMEND_REPORT_H
#define PROFMEND_REPORT_H

#include "profmend/link.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum profmend_report_format {
  PROFMEND_REPORT_BY_NAME, /* .json, .html or .htm; text for any other ending. */
  PROFMEND_REPORT_TEXT,
  PROFMEND_REPORT_JSON,
  PROFMEND_REPORT_HTML,
} profmend_report_format;

/* How long the lists of a text report are, unless asked otherwise. */
enum { PROFMEND_REPORT_TOP = 15 };

/* Either stands in for profmend_link_mend. The first writes a report; the second the alignment of a function,
 * given by its old or new symbol, demangled name or GUID. */
bool profmend_link_report(profmend_link *link, profmend_report_format format, size_t top, const char *output,
                          profmend_error *error);
bool profmend_link_explain(profmend_link *link, const char *function, const char *output,
                           profmend_error *error);

/* Writes as text the overlap of two profiles, and the `top` functions that differ most. */
bool profmend_compare(const char *first, const char *second, size_t top, const char *output,
                      profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
