#include "record/url.h"

#include "base/bytes.h"

#include <arpa/inet.h>
#include <strings.h>

#define URL_BYTES 6000 /* 2,000 UTF-16 units take no more */
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* Copies the URL as far as its path, less the characters that a browser passes over. */
static bool copy_start(const char *text, char start[URL_BYTES + 1]) {
    size_t end = strlen(text), size = 0;
    while (end > 0 && (uint8_t)text[end - 1] <= ' ')
        end--;
    if (end > URL_BYTES)
        return false;
    for (size_t i = 0; i < end; i++) {
        char byte = text[i];
        bool slash = byte == '/' || byte == '\\';
        if (byte == '?' || byte == '#' || (slash && size != strlen("https:")))
            break;
        if (!slash && byte != '\t' && byte != '\n' && byte != '\r' &&
            (size > 0 || (uint8_t)byte > ' '))
            start[size++] = byte;
    }
    start[size] = '\0';
    return true;
}

/* Undoes percent-encoding in place, and refuses the forbidden domain code points. */
static bool decode_domain(char *host) {
    size_t size = 0;
    for (size_t i = 0; host[i]; i++) {
        char byte = host[i];
        if (byte == '%' && strspn(&host[i + 1], HEX_DIGITS) >= 2) {
            byte = (char)strtoul((char[]){host[i + 1], host[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        if ((uint8_t)byte <= ' ' || strchr("#%/:<>?@[\\]^|\x7f", byte))
            return false;
        host[size++] = byte;
    }
    host[size - (size > 1 && host[size - 1] == '.')] = '\0';
    return size > 0;
}

static bool is_host(char *host) {
    struct in6_addr six;
    struct in_addr four;
    char *closing = strchr(host, ']');
    if (bl_slice_starts(bl_str(host), "[") && closing && !closing[1]) {
        *closing = '\0';
        return inet_pton(AF_INET6, &host[1], &six) == 1;
    }
    if (!decode_domain(host))
        return false;
    const char *dot = strrchr(host, '.'), *last = dot ? &dot[1] : host;
    bool hex = strncasecmp(last, "0x", 2) == 0;
    bool number = last[0] && !last[hex ? 2 + strspn(&last[2], HEX_DIGITS) : strspn(last, DIGITS)];
    return !number || inet_aton(host, &four) != 0;
}

bool bl_url_is_https(const char *text) {
    char start[URL_BYTES + 1];
    if (!copy_start(text, start) || strncasecmp(start, "https:", strlen("https:")) != 0)
        return false;
    char *user_end = strrchr(start, '@');
    char *host = user_end ? &user_end[1] : &start[strlen("https:")];
    char *colon = strrchr(host, ':');
    if (colon && !strchr(colon, ']')) {
        const char *port = &colon[1];
        if (port[strspn(port, DIGITS)] || strtoul(port, NULL, 10) > UINT16_MAX)
            return false;
        *colon = '\0';
    }
    return is_host(host);
}
