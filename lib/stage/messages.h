/* What a link tells its user. Messages are kept until the end, so that a cached link can repeat them. */
#pragma once

#include "profmend/link.h"
#include "support/bytes.h"

/* Each message is a byte that says whether it warns, then text and a zero byte. */
typedef pm_buffer pm_messages;

typedef enum pm_message_kind { PM_NOTE, PM_WARNING } pm_message_kind;

void pm_messages_add(pm_messages *messages, pm_message_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `listener` may be NULL. A quiet link delivers only the warnings. */
void pm_messages_deliver(const pm_messages *messages, bool is_quiet, profmend_listener *listener, void *user);
