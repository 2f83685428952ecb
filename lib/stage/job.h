/* What passes between the library and a worker, over a socket that the worker has as PM_WORKER_SOCKET. Both
 * come from one build. The worker answers each request, and exits when the socket closes. */
#pragma once

#include "stage/backends.h"
#include "stage/key.h"

enum { PM_WORKER_SOCKET = 3 };

typedef enum pm_job_kind { PM_JOB_SCAN = 1, PM_JOB_APPLY } pm_job_kind;

/* The bitcode follows, then the slice, then the user's LLVM options. */
typedef struct pm_request {
  uint32_t kind;
  uint16_t fs_encoding;        /* That of the backends. */
  uint16_t forgets_promotions; /* For tests. */
  uint64_t bitcode_size, slice_size, options_size;
  pm_key digest; /* For the module to carry. */
} pm_request;

/* A request to rewrite a module whose backend can read what `digest` stands for. */
static inline pm_request pm_apply_request(pm_key digest, pm_fs_encoding fs_encoding,
                                          bool forgets_promotions) {
  return (pm_request){PM_JOB_APPLY, fs_encoding, forgets_promotions,
                      .digest = pm_key_join(digest, (pm_key){fs_encoding, forgets_promotions})};
}

/* A scan, bitcode or the text of an error follows. */
typedef struct pm_reply {
  uint64_t is_error, size;
} pm_reply;

/* Both move all the bytes or return false. A closed socket raises no signal. */
bool pm_socket_send(int socket, const void *data, size_t size);
bool pm_socket_receive(int socket, void *data, size_t size);
