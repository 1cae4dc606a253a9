/* What the pages share. Each builds a JSON model, from which its template is filled. */
#ifndef BL_WEB_PAGE_H
#define BL_WEB_PAGE_H

#include "query/ref.h"
#include "web/web.h"

typedef struct {
    bl_view *view;
    bl_arena *arena;
    const bl_page_request *request;
    const char *ref; /* the path after its route's prefix */
    cJSON *model;    /* starts with {root, assets, origin, size, writable} */
    /* A page may set this, relative to the site's root, in place of a model. */
    const char *redirect;
    const bl_candidates *candidates; /* of an ambiguous REF, for the page that says so */
} bl_visit;

bl_visit bl_visit_start(bl_view *view, bl_arena *arena, const bl_page_request *request);

/* A field of the request without the white space around it, or NULL if that leaves nothing. */
const char *bl_request_field(bl_arena *arena, const bl_page_request *request, const char *name);

/* As bl_ref_resolve, or with `run` as bl_ref_resolve_run. Keeps an ambiguous REF's candidates. */
BL_MUST_USE bl_status bl_visit_resolve(bl_visit *visit, const char *ref, bool run, bl_logged *entry,
                                       bl_error *error);

/* Where the request's page of a list starts. Leaves `*offset` alone if it does not say. */
BL_MUST_USE bl_status bl_offset_read(const bl_visit *visit, uint64_t *offset, bl_error *error);

/* Adds `sheet` (view/sheet.h) to the model, and returns it. Its title is the page's, unless the
 * model has one. */
cJSON *bl_sheet_put(const bl_visit *visit, cJSON *sheet);

/* Fills the template `name` from the visit's model. */
bl_page bl_page_render(const bl_visit *visit, const char *name, unsigned status);

/* `target` is relative to the site's root. */
bl_page bl_page_redirect(bl_arena *arena, const bl_page_request *request, const char *target);

/* The pages, as the table of routes calls them. */
BL_MUST_USE bl_status bl_home_page(bl_visit *visit, bl_error *error);
BL_MUST_USE bl_status bl_record_page(bl_visit *visit, bl_error *error);
BL_MUST_USE bl_status bl_ranking_page(bl_visit *visit, bl_error *error);
BL_MUST_USE bl_status bl_compare_page(bl_visit *visit, bl_error *error);
BL_MUST_USE bl_status bl_search_page(bl_visit *visit, bl_error *error);

/* Adds `forms` to `parent`: the two blank ones about the run `subject`. */
void bl_forms_put(bl_arena *arena, cJSON *parent, const char *subject);

/* Adds {value, selected} to the options of a <select>, and returns it. `chosen` may be NULL. */
cJSON *bl_option_put(bl_arena *arena, cJSON *options, const char *value, const char *chosen);

#endif
