/* The log's web pages: pure functions from a view and a request to a reply. */
#ifndef BL_WEB_WEB_H
#define BL_WEB_WEB_H

#include "log/view.h"

/* A whole reply, in the arena that it was made in. */
typedef struct {
    unsigned status;
    const char *content_type, *cache_control;
    const char *policy;   /* the Content-Security-Policy */
    const char *location; /* of a redirect, else NULL */
    bl_slice body;
} bl_page;

/* Answers a GET of `path`, which is decoded and starts with "/". `parameters` is the query string
 * as an object of strings, or NULL. A failure is a page too, so any path may be passed. */
bl_page bl_web_get(bl_view *view, bl_arena *arena, const char *path, const cJSON *parameters);

/* Where the forms of a record page are posted, as application/x-www-form-urlencoded. */
#define BL_WEB_FORM_PATH "/attest"

typedef struct {
    const char *token;   /* "" if none was given */
    const cJSON *fields; /* all the others */
} bl_form_post;

bl_form_post bl_web_form_read(bl_arena *arena, bl_slice body);

/* The Attestation that the form asks for, not yet validated. `author` is the token's name. BL_NO
 * "form" if it names no run. */
BL_MUST_USE bl_status bl_web_form_manifest(bl_arena *arena, const bl_form_post *form,
                                           const char *author, uint64_t time, cJSON **manifest,
                                           bl_error *error);

/* Leads back to the run's page once the entry is signed. */
bl_page bl_web_form_accepted(bl_arena *arena, const bl_form_post *form);

/* Shows the form again under `message`, with all that was typed but the token. */
bl_page bl_web_form_refused(bl_arena *arena, const bl_form_post *form, unsigned status,
                            const char *message);

/* The offline verifier, one self-contained HTML file, and its name beside a published log. */
#define BL_WEB_VERIFIER_NAME "verify.html"
bl_slice bl_web_verifier(void);

#endif
