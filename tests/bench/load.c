/* load PORT CONNECTIONS REQUESTS
 *
 * Sends each HTTP request of a file, in which a NUL ends each, to a server on loopback. Every
 * connection has one request in flight. Prints requests a second and the median latency as JSON,
 * and fails on any reply but 200. It is this bare because it shares the server's cores. */
#include "base/clock.h"
#include "base/file.h"
#include "input/cut.h"

#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#define READ_SIZE 262144
#define EVENTS 64
#define PATIENCE_MS 60000

typedef struct {
    int socket;
    double sent;
    bl_buf head;     /* of the reply, until it is whole */
    uint64_t unread; /* of the body */
    bool closing;
} connection;

typedef struct {
    struct sockaddr_in address;
    int poller;
    bl_slice requests;
    size_t in_flight;
    BL_VECTOR(double) latencies;
} load;

static void reconnect(load *all, connection *link) {
    bl_file_close(&link->socket);
    link->socket = socket(AF_INET, SOCK_STREAM, 0);
    struct epoll_event event = {EPOLLIN, {.ptr = link}};
    if (connect(link->socket, (struct sockaddr *)&all->address, sizeof all->address) != 0 ||
        epoll_ctl(all->poller, EPOLL_CTL_ADD, link->socket, &event) != 0)
        err(1, "cannot connect");
}

static void send_next(load *all, connection *link) {
    bl_slice request;
    bl_error error;
    if (!bl_take_until(&all->requests, '\0', &request)) {
        bl_file_close(&link->socket);
        return;
    }
    if (link->closing)
        reconnect(all, link);
    link->sent = bl_clock_steady();
    if (bl_file_write_all(link->socket, "the request", request, &error) != BL_OK)
        errx(1, "%s", error.message);
    all->in_flight++;
}

/* Returns whether the head is whole. */
static bool read_head(connection *link, bl_slice bytes) {
    size_t before = link->head.size;
    bl_buf_add(&link->head, bl_slice_part(bytes, 0, 4096));
    size_t size = bl_offset_of(bl_buf_slice(&link->head), "\r\n\r\n") + 4;
    if (size > link->head.size)
        return false;
    const char *length = strcasestr(link->head.data, "\nContent-Length:");
    if (!length || !bl_slice_starts(bl_buf_slice(&link->head), "HTTP/1.1 200"))
        errx(1, "unexpected reply:\n%s", link->head.data);
    link->unread = strtoull(&strchr(length, ':')[1], NULL, 10) + size - before - bytes.size;
    link->closing = strcasestr(link->head.data, "\nConnection: close") != NULL;
    bl_buf_truncate(&link->head, 0);
    return true;
}

static void receive(load *all, connection *link) {
    static char bytes[READ_SIZE];
    ssize_t size = read(link->socket, bytes, sizeof bytes);
    if (size <= 0)
        errx(1, "the server closed a connection");
    if (link->unread > 0)
        link->unread -= (uint64_t)size;
    else if (!read_head(link, (bl_slice){bytes, (size_t)size}))
        return;
    if (link->unread > 0)
        return;
    *BL_PUSH(&all->latencies) = bl_clock_steady() - link->sent;
    all->in_flight--;
    send_next(all, link);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    static load all;
    static bl_buf requests;
    uint64_t port = 0, count = 0;
    bl_error error = {.message = "usage: load PORT CONNECTIONS REQUESTS"};
    if (argc != 4 || !bl_decimal_parse(bl_str(argv[1]), &port) ||
        !bl_decimal_parse(bl_str(argv[2]), &count) ||
        bl_file_read(argv[3], SIZE_MAX / 2, &requests, &error) != BL_OK)
        errx(2, "%s", error.message);
    all = (load){{AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}},
                 epoll_create1(0),
                 bl_buf_slice(&requests)};

    double start = bl_clock_steady();
    connection *links = bl_alloc(count, sizeof *links);
    for (size_t i = 0; i < count; i++) {
        links[i] = (connection){-1, .closing = true};
        send_next(&all, &links[i]);
    }
    while (all.in_flight > 0) {
        struct epoll_event events[EVENTS];
        int ready = epoll_wait(all.poller, events, EVENTS, PATIENCE_MS);
        if (ready <= 0)
            errx(1, "the server does not answer");
        for (int i = 0; i < ready; i++)
            receive(&all, events[i].data.ptr);
    }
    double seconds = bl_clock_steady() - start;
    for (size_t i = 0; i < count; i++)
        bl_buf_free(&links[i].head);
    free(links);
    if (all.latencies.count == 0)
        errx(2, "there are no requests");
    qsort(all.latencies.items, all.latencies.count, sizeof(double), compare);
    printf("{\"rate\": %.0f, \"median\": %.6f}\n", (double)all.latencies.count / seconds,
           all.latencies.items[all.latencies.count / 2]);
    return 0;
}
