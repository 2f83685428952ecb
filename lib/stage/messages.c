#include "stage/messages.h"

void pm_messages_add(pm_messages *messages, pm_message_kind kind, const char *format, ...) {
  pm_buffer_uleb(messages, kind);
  va_list arguments;
  va_start(arguments, format);
  pm_buffer_vformat(messages, format, arguments);
  va_end(arguments);
  pm_buffer_append(messages, "", 1);
}

void pm_messages_deliver(const pm_messages *messages, bool is_quiet, profmend_listener *listener,
                         void *user) {
  for (pm_cursor cursor = pm_cursor_over(pm_buffer_bytes(messages)); cursor.left && listener;) {
    bool is_warning = pm_cursor_uleb(&cursor) == PM_WARNING;
    const char *text = pm_cursor_string(&cursor);
    if (is_warning || !is_quiet)
      listener(user, is_warning, text);
  }
}
