/* What passes between the library and a worker. Both come from one build.
 *
 * The worker reads a job's header from its socket, reads the bitcode from the file that the job names, writes
 * the result to its spool file, and replies. It exits when the socket closes. */
#pragma once

#include "backend/options.h"

/* The worker's descriptors. */
enum { PM_WORKER_SOCKET = 3, PM_WORKER_SPOOL };

typedef enum pm_job_kind { PM_JOB_SCAN = 1, PM_JOB_APPLY, PM_JOB_COUNT } pm_job_kind;

/* The path of the bitcode's file follows, then the slice, then the user's LLVM options. For counting, what
 * pm_module_count calls the program stands in place of the slice. */
typedef struct pm_job_header {
  uint64_t kind;
  uint64_t bitcode_offset, bitcode_size;
  pm_key content; /* The bitcode's hash, for a result that will be cached; else zero. */
  uint64_t result_offset;
  uint64_t path_size, slice_size, options_size;
  pm_rewriting rewriting;
} pm_job_header;

/* The size is that of the result, or of the text of an error, which follows. */
typedef struct pm_reply {
  uint64_t is_error, size;
} pm_reply;

/* Both move all the bytes or return false. A closed socket raises no signal. */
bool pm_socket_send(int socket, const void *data, size_t size);
bool pm_socket_receive(int socket, void *data, size_t size);
