#include "sampler/resume.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "sampler/thread.h"

/* The kernel's own results for a call to be restarted. NOHAND turns into EINTR if a signal handler runs. */
enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, SYSCALL_LENGTH = 2 };

typedef struct descriptor_path {
  char text[64];
} descriptor_path;

static descriptor_path path_of(pid_t thread, uint64_t descriptor) {
  descriptor_path path;
  snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", thread, (int)descriptor);
  return path;
}

/* `type` is one such as S_IFREG. */
static bool has_type(pid_t thread, uint64_t descriptor, mode_t type) {
  struct stat status;
  descriptor_path path = path_of(thread, descriptor);
  return !stat(path.text, &status) && (status.st_mode & S_IFMT) == type;
}

/* /dev/zero, /dev/urandom and their like. */
static bool is_endless_device(pid_t thread, uint64_t descriptor) {
  enum { URANDOM_MINOR = 9 };
  struct stat status;
  descriptor_path path = path_of(thread, descriptor);
  return !stat(path.text, &status) && S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR &&
         minor(status.st_rdev) <= URANDOM_MINOR;
}

static bool is_stream_socket(pid_t thread, uint64_t descriptor) {
  char protocol[32] = "";
  descriptor_path path = path_of(thread, descriptor);
  getxattr(path.text, "system.sockprotoname", protocol, sizeof protocol - 1);
  return strstr(protocol, "TCP") || strstr(protocol, "STREAM");
}

static bool waits_for_all(pid_t thread, uint64_t descriptor, uint64_t flags) {
  return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream_socket(thread, descriptor);
}

/* The buffers of a vectored call are moved one by one, with the plain call. */
static void split_vector(pm_resumption *resumption, uint64_t plain_call, uint64_t vector, uint64_t count) {
  resumption->call = plain_call;
  resumption->piece.iov_len = 0;
  resumption->next_piece = vector;
  resumption->pieces_left = count;
}

static bool split_message(pm_resumption *resumption, pid_t thread, uint64_t plain_call) {
  struct msghdr message;
  if (!pm_thread_read(thread, resumption->result.rsi, &message, sizeof message))
    return false;
  split_vector(resumption, plain_call, (uintptr_t)message.msg_iov, message.msg_iovlen);
  resumption->flags = resumption->result.rdx;
  /* A plain call would lose the control messages that arrive with the rest. */
  return plain_call == SYS_sendto || !message.msg_control;
}

/* Whether the call moves all its bytes unless something wakes it. If so, describes them. Only a fatal signal
 * cuts short a read or write of a regular file. */
static bool describe(pm_resumption *resumption, pid_t thread, const struct user_regs_struct *call) {
  *resumption = (pm_resumption){.result = *call,
                                .call = call->orig_rax,
                                .flags = call->r10,
                                .piece = {pm_as_pointer(call->rsi), call->rdx}};
  switch (call->orig_rax) {
  case SYS_read:
  case SYS_pread64:
    return call->rax < call->rdx && is_endless_device(thread, call->rdi);
  case SYS_readv:
  case SYS_preadv:
  case SYS_preadv2:
    split_vector(resumption, SYS_read, call->rsi, call->rdx);
    return is_endless_device(thread, call->rdi);
  case SYS_getrandom:
    resumption->piece = (struct iovec){pm_as_pointer(call->rdi), call->rsi};
    return true;
  case SYS_recvfrom:
    return waits_for_all(thread, call->rdi, call->r10);
  case SYS_recvmsg:
    return waits_for_all(thread, call->rdi, call->rdx) && split_message(resumption, thread, SYS_recvfrom);
  case SYS_sendto:
    return true;
  case SYS_sendmsg:
    return split_message(resumption, thread, SYS_sendto);
  case SYS_write:
    return call->rax < call->rdx && !has_type(thread, call->rdi, S_IFREG);
  case SYS_writev:
    split_vector(resumption, SYS_write, call->rsi, call->rdx);
    return !has_type(thread, call->rdi, S_IFREG);
  case SYS_sendfile: /* Into a pipe, it moves only what fits. */
    resumption->piece.iov_len = call->r10;
    return !has_type(thread, call->rdi, S_IFIFO);
  case SYS_splice: /* From a socket, it moves only what has arrived. */
  case SYS_copy_file_range:
    resumption->piece.iov_len = call->r8;
    return !has_type(thread, call->rdi, S_IFSOCK);
  default:
    return false;
  }
}

/* Passes over bytes that were moved. Returns whether any are left. */
static bool skip(pm_resumption *resumption, pid_t thread, uint64_t moved) {
  struct iovec *piece = &resumption->piece;
  while (moved >= piece->iov_len) {
    moved -= piece->iov_len;
    if (!resumption->pieces_left-- || !pm_thread_read(thread, resumption->next_piece, piece, sizeof *piece))
      return false;
    resumption->next_piece += sizeof *piece;
  }
  *piece = (struct iovec){pm_as_pointer((uintptr_t)piece->iov_base + moved), piece->iov_len - moved};
  return true;
}

/* A copy between descriptors needs only the size that is left, as the kernel has advanced its offsets. */
static void issue_piece(const pm_resumption *resumption, pid_t thread) {
  struct user_regs_struct call = resumption->result;
  uint64_t address = (uintptr_t)resumption->piece.iov_base, size = resumption->piece.iov_len;
  call.rip -= SYSCALL_LENGTH;
  call.rax = resumption->call;
  switch (resumption->call) {
  case SYS_getrandom:
    call.rdi = address;
    call.rsi = size;
    break;
  case SYS_sendfile:
    call.r10 = size;
    break;
  case SYS_copy_file_range:
    call.r8 = size;
    break;
  case SYS_splice: /* The original would not have waited for its pipe a second time. */
    call.r8 = size;
    call.r9 |= SPLICE_F_NONBLOCK;
    break;
  default:
    call.rsi = address;
    call.rdx = size;
    call.r10 = resumption->flags;
    call.r8 = call.r9 = 0;
  }
  ptrace(PTRACE_SETREGS, thread, NULL, &call);
}

/* Calls that have done nothing when they fail with EINTR, and that the kernel does not restart. */
static bool can_repeat(uint64_t call) {
  switch (call) {
  case SYS_accept:
  case SYS_accept4:
  case SYS_copy_file_range:
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
  case SYS_epoll_wait:
  case SYS_fallocate:
  case SYS_io_getevents:
  case SYS_io_uring_enter:
  case SYS_read:
  case SYS_readv:
  case SYS_recvfrom:
  case SYS_recvmmsg:
  case SYS_recvmsg:
  case SYS_rt_sigtimedwait:
  case SYS_semop:
  case SYS_semtimedop:
  case SYS_sendfile:
  case SYS_sendmmsg:
  case SYS_sendmsg:
  case SYS_sendto:
  case SYS_splice:
  case SYS_write:
  case SYS_writev:
  case SYS_connect: /* Called again, it waits for the same connection. */
    return true;
  default:
    return false;
  }
}

void pm_resumption_begin(pm_resumption *resumption, pid_t thread, const struct user_regs_struct *registers) {
  if (registers->cs != PM_CODE_SEGMENT_64) /* 32-bit code numbers its calls otherwise. */
    return;
  int64_t result = (int64_t)registers->rax;
  if (result == -EINTR && can_repeat(registers->orig_rax)) {
    struct user_regs_struct repeated = *registers;
    repeated.rax = (uint64_t)-ERESTARTNOHAND;
    ptrace(PTRACE_SETREGS, thread, NULL, &repeated);
  } else if (result > 0 && describe(resumption, thread, registers) &&
             skip(resumption, thread, registers->rax)) {
    resumption->is_active = true;
    issue_piece(resumption, thread);
  }
}

void pm_resumption_advance(pm_resumption *resumption, pid_t thread, int64_t result) {
  if (result > 0)
    resumption->result.rax += (uint64_t)result;
  /* A signal that cut this piece short is reported before the next piece starts, and may end them all. */
  if (result == -ERESTARTSYS || result == -EINTR ||
      (result > 0 && skip(resumption, thread, (uint64_t)result)))
    issue_piece(resumption, thread);
  else
    pm_resumption_end(resumption, thread);
}

void pm_resumption_end(pm_resumption *resumption, pid_t thread) {
  if (resumption->is_active)
    ptrace(PTRACE_SETREGS, thread, NULL, &resumption->result);
  resumption->is_active = false;
}
