/* The log's web pages: pure functions from a view and a request to a reply. */
#ifndef BL_WEB_WEB_H
#define BL_WEB_WEB_H

#include "log/view.h"

typedef struct {
    const char *path;    /* decoded, and starting with "/" */
    const cJSON *fields; /* the query string or the posted form, as an object of strings */
    bool writable;       /* whether the server takes submissions */
} bl_page_request;

/* A whole reply, in the arena that it was made in. */
typedef struct {
    unsigned status;
    const char *content_type, *cache_control;
    const char *policy;   /* the Content-Security-Policy */
    const char *location; /* of a redirect, else NULL */
    bl_slice body;
} bl_page;

/* Answers a GET. A failure is a page too, so any path may be passed. */
bl_page bl_web_get(bl_view *view, bl_arena *arena, const bl_page_request *request);

/* Where a record page posts its forms, and the field that holds the token. */
#define BL_WEB_FORM_PATH "/attest"
#define BL_WEB_FORM_TOKEN "token"

/* The Attestation that a posted form asks for, not yet validated. BL_NO "form" if it names no
 * run. */
BL_MUST_USE bl_status bl_web_form_manifest(bl_arena *arena, const bl_page_request *request,
                                           const char *author, uint64_t time, cJSON **manifest,
                                           bl_error *error);

/* Leads back to the run's page, once the entry is signed. */
bl_page bl_web_form_accepted(bl_arena *arena, const bl_page_request *request);

/* Shows the form again under `message`, with all that was typed but the token. */
bl_page bl_web_form_refused(bl_view *view, bl_arena *arena, const bl_page_request *request,
                            unsigned status, const char *message);

/* The offline verifier, one self-contained HTML file, and its name beside a published log. */
#define BL_WEB_VERIFIER_NAME "verify.html"
bl_slice bl_web_verifier(void);

#endif
