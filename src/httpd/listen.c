#include "httpd/listen.h"

#include "base/arena.h"
#include "base/file.h"

#include <arpa/inet.h>
#include <netdb.h>

bl_host_text bl_host_format(const struct sockaddr *address) {
    bl_host_text host = {.text = "-"};
    socklen_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    (void)getnameinfo(address, size, host.text, sizeof host.text, NULL, 0, NI_NUMERICHOST);
    return host;
}

static bl_status resolve(const char *address, struct addrinfo **found, bl_error *error) {
    const char *colon = strrchr(address, ':'), *port = colon ? &colon[1] : address;
    bl_slice host = {address, colon ? (size_t)(colon - address) : 0};
    uint64_t number = 0;
    if (!bl_decimal_parse(bl_str(port), &number) || number > UINT16_MAX ||
        bl_slice_contains(host, "/"))
        return bl_fail(error, BL_USAGE, BL_E_LISTEN,
                       "cannot listen on \"%s\": write HOST:PORT, such as 127.0.0.1:8080", address);
    if (bl_take_literal(&host, "["))
        (void)bl_take_field(&(bl_slice){host.data, host.size}, ']', &host);

    bl_arena arena = {0};
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure =
        getaddrinfo(host.size ? bl_arena_copy(&arena, host) : "127.0.0.1", port, &hints, found);
    bl_arena_free(&arena);
    if (failure)
        return bl_fail(error, BL_TROUBLE, BL_E_LISTEN, "cannot listen on %s: %s", address,
                       gai_strerror(failure));
    return BL_OK;
}

bl_status bl_listen(const char *address, int *listener, bl_buf *url, bl_error *error) {
    struct addrinfo *found = NULL;
    BL_TRY(resolve(address, &found, error));
    bl_status status = BL_OK;
    char port[8];
    *listener = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (*listener < 0 || setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(*listener, found->ai_addr, found->ai_addrlen) || listen(*listener, SOMAXCONN) ||
        getsockname(*listener, found->ai_addr, &found->ai_addrlen) ||
        getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port, sizeof port,
                    NI_NUMERICSERV)) {
        status = bl_fail_errno(error, "cannot listen on %s", address);
        bl_file_close(listener);
    } else {
        bl_buf_printf(url, found->ai_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s",
                      bl_host_format(found->ai_addr).text, port);
    }
    freeaddrinfo(found);
    return status;
}
