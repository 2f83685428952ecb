#include "stage/job.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool pm_socket_send(int socket, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t sent = TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
    if (sent < 0)
      return false;
    done += (size_t)sent;
  }
  return true;
}

bool pm_socket_receive(int socket, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, MSG_WAITALL));
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return true;
}
