/* Preloaded into a process: refuses every name lookup and internet socket, and records it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static int refuse(const char *call) {
    FILE *log = fopen(getenv("NETWORK_LOG"), "a");
    fprintf(log, "%s\n", call);
    fclose(log);
    errno = ENETUNREACH;
    return -1;
}

static int is_internet(const struct sockaddr *to) {
    return to && (to->sa_family == AF_INET || to->sa_family == AF_INET6);
}

int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints,
                struct addrinfo **found) {
    refuse("getaddrinfo");
    return EAI_FAIL;
}

int connect(int socket, const struct sockaddr *to, socklen_t size) {
    int (*real)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "connect");
    return is_internet(to) ? refuse("connect") : real(socket, to, size);
}

ssize_t sendto(int socket, const void *data, size_t length, int flags, const struct sockaddr *to,
               socklen_t size) {
    ssize_t (*real)(int, const void *, size_t, int, const struct sockaddr *, socklen_t) =
        dlsym(RTLD_NEXT, "sendto");
    return is_internet(to) ? refuse("sendto") : real(socket, data, length, flags, to, size);
}
