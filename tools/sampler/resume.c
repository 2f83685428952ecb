#include "sampler/resume.h"

#include <errno.h>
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

/* Only a fatal signal cuts short a write to a regular file. */
static bool is_regular_file(pid_t thread, uint64_t descriptor) {
  struct stat status;
  descriptor_path path = path_of(thread, descriptor);
  return !stat(path.text, &status) && S_ISREG(status.st_mode);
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

/* Whether the call moves all its bytes unless something wakes it. If so, describes them. */
static bool describe(pm_resumption *resumption, pid_t thread, const struct user_regs_struct *call) {
  *resumption = (pm_resumption){.result = *call,
                                .call = call->orig_rax,
                                .flags = call->r10,
                                .piece = {pm_as_pointer(call->rsi), call->rdx}};
  struct msghdr message;
  switch (call->orig_rax) {
  case SYS_read:
    return call->rax < call->rdx && is_endless_device(thread, call->rdi);
  case SYS_getrandom:
    resumption->piece = (struct iovec){pm_as_pointer(call->rdi), call->rsi};
    return true;
  case SYS_recvfrom:
    return (call->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream_socket(thread, call->rdi);
  case SYS_sendto:
    return true;
  case SYS_writev:
    resumption->call = SYS_write;
    resumption->piece.iov_len = 0;
    resumption->next_piece = call->rsi;
    resumption->pieces_left = call->rdx;
    return !is_regular_file(thread, call->rdi);
  case SYS_write:
    return call->rax < call->rdx && !is_regular_file(thread, call->rdi);
  case SYS_sendmsg:
    if (!pm_thread_read(thread, call->rsi, &message, sizeof message))
      return false;
    resumption->call = SYS_sendto;
    resumption->flags = call->rdx;
    resumption->piece.iov_len = 0;
    resumption->next_piece = (uintptr_t)message.msg_iov;
    resumption->pieces_left = message.msg_iovlen;
    return true;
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

static void issue_piece(const pm_resumption *resumption, pid_t thread) {
  struct user_regs_struct call = resumption->result;
  call.rip -= SYSCALL_LENGTH;
  call.rax = resumption->call;
  if (resumption->call == SYS_getrandom) {
    call.rdi = (uintptr_t)resumption->piece.iov_base;
    call.rsi = resumption->piece.iov_len;
  } else {
    call.rsi = (uintptr_t)resumption->piece.iov_base;
    call.rdx = resumption->piece.iov_len;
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
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
  case SYS_epoll_wait:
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
