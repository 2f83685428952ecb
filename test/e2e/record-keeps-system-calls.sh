# Being stopped for samples never shows in a system call, as EINTR or as a short transfer.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
enum { SIZE = 6 << 20, ROUNDS = 12 };
static char sent[SIZE], got[SIZE];
static void on_alarm(int signal) {}

static void transfer(int ends[2], int is_socket) {
  if (!fork()) {
    for (int round = 0; round < ROUNDS; round++) {
      if (is_socket)
        assert(recv(ends[0], got, SIZE, MSG_WAITALL) == SIZE);
      for (long done = 0, size; !is_socket && done < SIZE; done += size)
        assert((size = read(ends[0], got + done, SIZE - done)) > 0);
      assert(!memcmp(sent, got, SIZE));
    }
    _exit(0);
  }
  close(ends[0]);
  struct iovec parts[] = {{sent, 1000}, {sent, 0}, {sent + 1000, SIZE / 2}, {sent + 1000 + SIZE / 2, SIZE / 2 - 1000}};
  for (int round = 0; round < ROUNDS; round += 2) {
    assert((is_socket ? send(ends[1], sent, SIZE, 0) : write(ends[1], sent, SIZE)) == SIZE);
    assert((is_socket ? sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 4}, 0)
                      : writev(ends[1], parts, 4)) == SIZE);
  }
  int status;
  assert(wait(&status) > 0 && !status);
}

int main(void) {
  for (int round = 0, zero = open("/dev/zero", O_RDONLY); round < 4; round++)
    assert(read(zero, got, SIZE) == SIZE && getrandom(sent, SIZE, 0) == SIZE);
  int ends[2];
  pipe(ends);
  transfer(ends, 0);
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  transfer(ends, 1);

  /* A signal that is ignored wakes only a traced process. One that is handled must still interrupt. */
  struct epoll_event event;
  int poll = epoll_create1(0);
  if (!fork())
    usleep(20000), _exit(0);
  assert(epoll_wait(poll, &event, 1, 200) == 0);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
  assert(epoll_wait(poll, &event, 1, 20000) == -1 && errno == EINTR);
  spin(30);
}
END
build app app.c
./app
record -o app.prof --overhead=1000 -- ./app

# The same holds where the system refuses perf events, and the tracer has to interrupt threads.
build_refuse
./refuse profmend record --overhead=1000 -o app.prof -- ./app

# Timeouts expire while ignored signals keep coming, and a page that another thread must fill stops no one.
cat >waits.c <<'END'
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
static int faults;
static char page[4096];
static void *fill(void *unused) {
  for (struct uffd_msg fault; read(faults, &fault, sizeof fault) > 0;) {
    spin(0.05);
    ioctl(faults, UFFDIO_COPY, &(struct uffdio_copy){fault.arg.pagefault.address & -4096UL, (long)page, 4096});
  }
  return unused;
}

int main(void) {
  pid_t parent = getpid(), pest = fork();
  while (!pest)
    usleep(5000), kill(parent, SIGWINCH) ? _exit(0) : (void)0;
  struct epoll_event event;
  assert(epoll_wait(epoll_create1(0), &event, 1, 100) == 0);
  sigset_t none;
  sigemptyset(&none);
  assert(sigtimedwait(&none, NULL, &(struct timespec){0, 100000000}) == -1 && errno == EAGAIN);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 100000}, sizeof(struct timeval));
  assert(read(ends[0], page, 1) == -1 && errno == EAGAIN);
  kill(pest, SIGKILL);

  spin(30);
  enum { SIZE = 1000 * 4096 };
  volatile char *memory = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  faults = syscall(SYS_userfaultfd, 0);
  ioctl(faults, UFFDIO_API, &(struct uffdio_api){UFFD_API});
  ioctl(faults, UFFDIO_REGISTER, &(struct uffdio_register){{(long)memory, SIZE}, UFFDIO_REGISTER_MODE_MISSING});
  pthread_t thread;
  pthread_create(&thread, NULL, fill, NULL);
  for (int i = 0; i < SIZE; i += 4096)
    for (volatile int j = memory[i]; j < 5000; j++)
      ;
}
END
build waits waits.c
timeout -k 5 100 profmend record --sampler=software --overhead=1000 -o app.prof -- ./waits

# Copies inside the kernel come back whole: with timers, without them, and while ignored signals keep coming.
cat >copies.c <<'END'
#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
enum { SIZE = 8 << 20, PIPED = 1 << 20, ROUNDS = 3 };
static char bytes[SIZE], got[SIZE];
int main(int argc, char **argv) {
  pid_t parent = getpid(), pest = argc > 1 ? fork() : -1;
  while (!pest)
    usleep(30), kill(parent, SIGWINCH) ? _exit(0) : (void)0;
  int in = open("in", O_RDWR | O_CREAT, 0600), out = open("out", O_RDWR | O_CREAT, 0600), noise = open("/dev/urandom", 0);
  assert(getrandom(bytes, SIZE, 0) == SIZE && write(in, bytes, SIZE) == SIZE);
  int sockets[2], ends[2], status;
  assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) && !pipe(ends) && fcntl(ends[0], F_SETPIPE_SZ, PIPED) == PIPED);
  struct iovec halves[] = {{got, SIZE / 2}, {got + SIZE / 2, SIZE / 2}};
  pid_t reader = fork();
  for (int round = 0; !reader; round++) {
    close(sockets[1]);
    assert(recvmsg(sockets[0], &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2}, MSG_WAITALL) == SIZE);
    assert(!memcmp(bytes, got, SIZE));
    usleep(5000);
    assert(recv(sockets[0], got, PIPED, MSG_WAITALL) == PIPED && !memcmp(bytes, got, PIPED));
    if (round == ROUNDS - 1)
      _exit(0);
  }
  for (int round = 0; round < ROUNDS; round++) {
    spin(10);
    assert(copy_file_range(in, &(off_t){0}, out, &(off_t){0}, SIZE, 0) == SIZE);
    assert(pread(out, got, SIZE, 0) == SIZE && !memcmp(bytes, got, SIZE));
    assert(sendfile(out, in, &(off_t){0}, SIZE) == SIZE);
    assert(sendfile(sockets[1], in, &(off_t){0}, SIZE) == SIZE);
    /* These ask for more than the pipe holds, and must not wait for the rest. */
    assert(splice(in, &(off_t){0}, ends[1], NULL, SIZE, 0) == PIPED);
    assert(splice(ends[0], NULL, sockets[1], NULL, SIZE, 0) == PIPED);
    assert(pread(noise, got, SIZE, 0) == SIZE && readv(noise, halves, 2) == SIZE && preadv(noise, halves, 2, 0) == SIZE);
  }
  assert(waitpid(reader, &status, 0) == reader && !status);
}
END
build copies copies.c
./copies with-signals
record -o app.prof --overhead=1000 -- ./copies
record -o app.prof -- ./copies with-signals
./refuse profmend record --overhead=1000 -o app.prof -- ./copies
