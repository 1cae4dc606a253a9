/* The forms that add an Attestation. */
#ifndef BL_WEB_FORM_H
#define BL_WEB_FORM_H

#include "web/page.h"

/* Adds `forms` to `parent`: the two blank ones about the run `subject`. */
void bl_forms_put(bl_arena *arena, cJSON *parent, const char *subject);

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
bl_page bl_web_form_refused(bl_snapshot *snapshot, bl_arena *arena, const bl_page_request *request,
                            unsigned status, const char *message);

#endif
