#include "sampler/deadline.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "sampler/thread.h"

/* Each returns seconds, or a negative number for no timeout. */
static double read_timespec(pid_t thread, uint64_t address) {
  struct timespec timeout;
  return address && pm_thread_read(thread, address, &timeout, sizeof timeout)
             ? (double)timeout.tv_sec + (double)timeout.tv_nsec * 1e-9
             : -1;
}

static double read_socket_timeout(pid_t thread, uint64_t descriptor, int option) {
  int process = (int)syscall(SYS_pidfd_open, pm_thread_process(thread), 0);
  int copy = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
  struct timeval timeout = {0};
  if (copy >= 0) {
    getsockopt(copy, SOL_SOCKET, option, &timeout, &(socklen_t){sizeof timeout});
    close(copy);
  }
  if (process >= 0)
    close(process);
  return timerisset(&timeout) ? (double)timeout.tv_sec + (double)timeout.tv_usec * 1e-6 : -1;
}

/* The time of the result is still a duration. */
static pm_deadline find_timeout(pid_t thread, const struct user_regs_struct *call) {
  switch (call->orig_rax) {
  case SYS_epoll_wait:
  case SYS_epoll_pwait:
    return (pm_deadline){(int)call->r10 * 1e-3, 0};
  case SYS_epoll_pwait2:
    return (pm_deadline){read_timespec(thread, call->r10), 0};
  case SYS_io_getevents:
    return (pm_deadline){read_timespec(thread, call->r8), 0};
  case SYS_rt_sigtimedwait:
    return (pm_deadline){read_timespec(thread, call->rdx), -EAGAIN};
  case SYS_semtimedop:
    return (pm_deadline){read_timespec(thread, call->r10), -EAGAIN};
  case SYS_accept:
  case SYS_accept4:
  case SYS_read:
  case SYS_readv:
  case SYS_recvfrom:
  case SYS_recvmmsg:
  case SYS_recvmsg:
    return (pm_deadline){read_socket_timeout(thread, call->rdi, SO_RCVTIMEO), -EAGAIN};
  case SYS_sendfile:
  case SYS_sendmmsg:
  case SYS_sendmsg:
  case SYS_sendto:
  case SYS_write:
  case SYS_writev:
    return (pm_deadline){read_socket_timeout(thread, call->rdi, SO_SNDTIMEO), -EAGAIN};
  case SYS_connect:
    return (pm_deadline){read_socket_timeout(thread, call->rdi, SO_SNDTIMEO), -EINPROGRESS};
  default:
    return (pm_deadline){-1, 0};
  }
}

pm_deadline pm_deadline_of(pid_t thread, const struct user_regs_struct *call, double now) {
  pm_deadline deadline = find_timeout(thread, call);
  deadline.time = deadline.time < 0 ? 0 : now + deadline.time;
  return deadline;
}
