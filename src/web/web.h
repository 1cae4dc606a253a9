/* The log's web pages: pure functions from a snapshot and a request to a reply. */
#ifndef BL_WEB_WEB_H
#define BL_WEB_WEB_H

#include "query/search.h"

typedef struct {
    const char *path;    /* decoded, and starting with "/" */
    const char *address; /* the path as the browser has it, which links are relative to */
    const cJSON *fields; /* the query string or the posted form, as an object of strings */
    bool writable;       /* whether the server takes submissions */
    bool static_site;    /* whether the page will be a file, whose links must lead to other files */
    bl_search *search;   /* of the snapshot, if the caller keeps one for many pages; else NULL */
    struct bl_memo *memo; /* a server's, else NULL */
} bl_page_request;

/* A whole reply, in the arena that it was made in. */
typedef struct {
    unsigned status;
    const char *content_type, *cache_control;
    const char *policy;   /* the Content-Security-Policy */
    const char *location; /* of a redirect, else NULL */
    bl_slice body;
    /* For a static site: the citation that goes beside the page, and the offset of the page that
     * continues it. Empty and 0 where there is none. */
    bl_slice citation;
    uint64_t next;
} bl_page;

/* Answers a GET of any path. A failure gives a page too, which tells a visitor of it. */
BL_MUST_USE bl_status bl_web_render(bl_snapshot *snapshot, bl_arena *arena,
                                    const bl_page_request *request, bl_page *page, bl_error *error);

/* The offline verifier, one self-contained HTML file, and its name beside a published log. */
#define BL_WEB_VERIFIER_NAME "verify.html"
bl_slice bl_web_verifier(void);

#endif
