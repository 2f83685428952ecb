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
