/* Listening sockets, and addresses as text. */
#ifndef BL_HTTPD_LISTEN_H
#define BL_HTTPD_LISTEN_H

#include "base/bytes.h"

#include <sys/socket.h>

/* `address` is HOST:PORT or [IPV6]:PORT; PORT or :PORT alone means loopback, and port 0 any that
 * is free. Adds the URL of what was bound to `url`. BL_USAGE "listen" for other text. */
BL_MUST_USE bl_status bl_listen(const char *address, int *listener, bl_buf *url, bl_error *error);

/* "127.0.0.1" or "::1". */
typedef struct {
    char text[48];
} bl_host_text;
bl_host_text bl_host_format(const struct sockaddr *address);

#endif
