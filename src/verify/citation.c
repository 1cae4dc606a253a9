#include "verify/citation.h"

#include "base/map.h"
#include "base/text.h"
#include "verify/members.h"
#include "verify/state.h"
#include "json/write.h"

#include <strings.h>

cJSON *bl_citation_new(bl_arena *arena, const bl_hash *subject, const char *permalink,
                       const char *accessed, bl_slice checkpoint) {
    cJSON *citation = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, citation, "format", BL_CITATION_FORMAT);
    bl_json_put_digest(arena, citation, "subject", subject);
    if (permalink)
        bl_json_put_text(arena, citation, "permalink", permalink);
    if (accessed)
        bl_json_put_text(arena, citation, "accessed", accessed);
    bl_json_put(citation, "checkpoint", bl_json_new_text(arena, checkpoint));
    bl_json_put_array(arena, citation, "entries");
    return citation;
}

static void put_entry(bl_arena *arena, cJSON *object, const bl_proven *entry) {
    bl_json_put_uint(arena, object, "index", entry->index);
    bl_json_put(object, "manifest", bl_json_copy(arena, entry->value));
    bl_members_put_proof(arena, object, "proof", &entry->proof);
}

void bl_citation_add(bl_arena *arena, cJSON *citation, const bl_proven *entry) {
    cJSON *entries = cJSON_GetObjectItemCaseSensitive(citation, "entries");
    put_entry(arena, bl_json_put_object(arena, entries, NULL), entry);
}

void bl_citation_add_standing(bl_arena *arena, cJSON *citation, const bl_proven *standings,
                              const bl_proven *row) {
    cJSON *standing = bl_json_put_object(arena, citation, "standing");
    put_entry(arena, standing, standings);
    bl_json_put(standing, "row", bl_json_copy(arena, row->value));
    bl_json_put_uint(arena, standing, "rowIndex", row->index);
    bl_members_put_proof(arena, standing, "rowProof", &row->proof);
}

static void write_value(bl_buf *out, const char *before, const cJSON *value, const char *after) {
    bl_buf_add_str(out, before);
    bl_json_write_line(out, value);
    bl_buf_truncate(out, out->size - 1);
    bl_buf_add_str(out, after);
}

void bl_citation_write(bl_buf *out, const cJSON *citation) {
    bl_buf_add_str(out, "{\n");
    for (const cJSON *member = citation->child; member; member = member->next) {
        bl_buf_printf(out, "  \"%s\": ", member->string);
        if (cJSON_IsArray(member) && member->child)
            for (const cJSON *entry = member->child; entry; entry = entry->next)
                write_value(out, entry == member->child ? "[\n    " : "    ", entry,
                            entry->next ? ",\n" : "\n  ]");
        else
            write_value(out, "", member, "");
        bl_buf_add_str(out, member->next ? ",\n" : "\n");
    }
    bl_buf_add_str(out, "}\n");
}

typedef struct {
    uint64_t index;
    bl_record record;
    bool reached;
} cited;

typedef struct {
    bl_check *check;
    BL_VECTOR(cited) entries; /* the subject first */
    bl_map positions;         /* in `entries`, by digest */
    bl_map absent;            /* optional references that were reported as not shown */
    bl_buf shown;             /* the others, as text */
    BL_VECTOR(bl_logged_correction) corrections;
} graph;

/* What comes before "/records/" and the subject, in a link's path, is the log's address. That may
 * hold a hash of its own. */
static bl_slice without_address(bl_slice link, const bl_hash *subject) {
    bl_hash_text own = bl_digest_text(subject);
    for (size_t at = 0; at < link.size && !strchr("?#", link.data[at]); at++) {
        bl_slice rest = bl_slice_part(link, at, SIZE_MAX);
        if (bl_take_literal(&rest, "/records/") && bl_slice_starts(rest, own.text))
            return rest;
    }
    return link;
}

/* Takes the last 64 of a run of hex digits, since an escaped colon, %3A, adds two before them. */
static bool names_another(bl_slice link, const bl_hash *subject) {
    const size_t digits = 2 * sizeof *subject;
    bl_slice permalink = without_address(link, subject);
    bl_hash_text own = bl_digest_text(subject);
    const char *hex = &own.text[strlen(own.text) - digits];
    for (size_t at = 0; at < permalink.size; at++) {
        size_t run = strspn(&permalink.data[at], "0123456789abcdefABCDEF");
        at += run;
        if (run >= digits && strncasecmp(&permalink.data[at - digits], hex, digits) != 0)
            return true;
    }
    return false;
}

static bl_status read_entry(graph *g, const cJSON *object, bl_error *error) {
    bl_proven given = {0};
    const bl_member members[] = {
        {"index", BL_MEMBER_WHOLE, &given.index},
        {"manifest", BL_MEMBER_OBJECT, (void *)&given.value},
        {"proof", BL_MEMBER_PROOF, &given.proof},
        {0},
    };
    size_t position = g->entries.count;
    g->check->about = BL_ABOUT_NOTHING;
    cited *entry = BL_PUSH(&g->entries);
    BL_TRY(bl_members_read(object, "an entry", members, error));
    *entry = (cited){.index = given.index};
    BL_TRY(bl_check_manifest(g->check, &given, &entry->record, error));
    if (*bl_map_put(&g->positions, &entry->record.digest, position) != position)
        return bl_fail(error, BL_NO, BL_E_DUPLICATE, "the citation holds %s twice",
                       bl_digest_text(&entry->record.digest).text);
    return BL_OK;
}

static void set_entry(graph *g, const cited *entry) {
    bl_check_set_entry(g->check, entry->index, &entry->record.digest);
}

static cited *find(const graph *g, const bl_hash *digest) {
    const uint64_t *position = digest ? bl_map_get(&g->positions, digest) : NULL;
    return position ? &g->entries.items[*position] : NULL;
}

static bl_status check_reference(const cited *from, const bl_reference *reference, const cited *to,
                                 bl_error *error) {
    if (!to)
        return bl_fail(error, BL_NO, BL_E_MISSING_REFERENCE,
                       "%s names the %s %s, which the citation does not hold",
                       bl_digest_text(&from->record.digest).text, bl_role_name(reference->role),
                       bl_digest_text(&reference->digest).text);
    bl_target target = {.found = true, .kind = to->record.kind, .index = to->index};
    return bl_reference_check(reference, &target, &from->record.digest, from->index, error);
}

static void say_unresolved(graph *g, const bl_reference *reference, const cited *to,
                           const bl_error *cause) {
    if (to)
        bl_check_say(g->check, BL_FINDING, cause->code, "%s", cause->message);
    else if ((*bl_map_put(&g->absent, &reference->digest, 0))++ == 0)
        bl_check_say(g->check, BL_UNCHECKED, "references", "%s %s is not shown",
                     bl_role_name(reference->role), bl_digest_text(&reference->digest).text);
}

static void say_resolved(graph *g, const bl_reference *reference, const cited *to) {
    const char *role = bl_role_name(reference->role);
    if (bl_role_required(reference->role))
        bl_check_say(g->check, BL_CHECKED, role, "entry %s is %s", bl_grouped(to->index).text,
                     bl_digest_text(&reference->digest).text);
    else if (!to->reached)
        bl_buf_printf(&g->shown, "%s%s (entry %s)", g->shown.size ? ", " : "", role,
                      bl_grouped(to->index).text);
}

/* No kind leads back to itself, so this recurses only a few levels. */
static bl_status reach(graph *g, cited *from, bl_error *error) {
    from->reached = true;
    for (size_t i = 0; i < from->record.reference_count; i++) {
        const bl_reference *reference = &from->record.references[i];
        cited *to = find(g, &reference->digest);
        set_entry(g, from);
        bl_status status = check_reference(from, reference, to, error);
        if (status != BL_OK && bl_role_required(reference->role))
            return status;
        if (status != BL_OK) {
            say_unresolved(g, reference, to, error);
            continue;
        }
        say_resolved(g, reference, to);
        if (!to->reached)
            BL_TRY(reach(g, to, error));
    }
    return BL_OK;
}

/* An entry that the subject does not lead to must correct it. */
static bl_status check_correction(graph *g, const cited *entry, bl_error *error) {
    const cited *subject = &g->entries.items[0];
    set_entry(g, entry);
    if (entry->record.kind != BL_KIND_CORRECTION ||
        find(g, bl_record_reference(&entry->record, BL_ROLE_SUBJECT)) != subject)
        return bl_fail(error, BL_NO, BL_E_UNREACHABLE,
                       "the subject does not refer to this %s, and is not corrected by it",
                       bl_json_text(entry->record.manifest, "kind"));
    /* Passing over an action from a later version could show a state that no longer holds. */
    const char *action = bl_json_text(entry->record.spec, "action");
    bool replaces = bl_record_reference(&entry->record, BL_ROLE_REPLACEMENT) != NULL;
    if (!action || strcmp(action, replaces ? "supersede" : "retract") != 0)
        return bl_fail(error, BL_NO, BL_E_VERSION,
                       "this Correction neither retracts nor supersedes; upgrade benchlog");
    *BL_PUSH(&g->corrections) =
        (bl_logged_correction){.index = entry->index, .record = &entry->record};
    return check_reference(entry, &entry->record.references[0], subject, error);
}

static const bl_hash *operation_of(const graph *g, bl_role role) {
    const cited *entry = find(g, bl_record_reference(&g->entries.items[0].record, role));
    return entry && bl_role_accepts(role, entry->record.kind)
               ? bl_record_reference(&entry->record, BL_ROLE_OPERATION)
               : NULL;
}

static bl_status check_graph(graph *g, bl_error *error) {
    cited *subject = &g->entries.items[0];
    BL_TRY(reach(g, subject, error));
    for (size_t i = 0; i < g->entries.count; i++)
        if (!g->entries.items[i].reached)
            BL_TRY(check_correction(g, &g->entries.items[i], error));
    set_entry(g, subject);
    if (g->shown.size > 0)
        bl_check_say(g->check, BL_CHECKED, "references", "%s", g->shown.data);
    const bl_hash *implemented = operation_of(g, BL_ROLE_IMPLEMENTATION);
    const bl_hash *measured = operation_of(g, BL_ROLE_WORKLOAD);
    bl_error mismatch;
    if (implemented && measured &&
        bl_operations_check(&subject->record.digest, implemented, measured, &mismatch) != BL_OK)
        bl_check_say(g->check, BL_FINDING, mismatch.code, "%s", mismatch.message);
    return BL_OK;
}

static bl_status check_entries(graph *g, const cJSON *entries, const bl_hash *subject,
                               bl_error *error) {
    bl_check *check = g->check;
    const cJSON *entry = entries->child;
    do
        BL_TRY(read_entry(g, entry, error));
    while ((entry = entry->next));
    const cited *first = &g->entries.items[0];
    set_entry(g, first);
    bl_check_say(check, BL_CHECKED, "inclusion", "%s entr%s in the signed tree",
                 bl_grouped(g->entries.count).text, g->entries.count == 1 ? "y is" : "ies are");
    if (!bl_hash_equal(subject, &first->record.digest))
        return bl_fail(error, BL_NO, BL_E_SUBJECT, "the subject is %s, but the first entry is %s",
                       bl_digest_text(subject).text, bl_digest_text(&first->record.digest).text);
    bl_check_subject(check, &first->record, first->index);
    return check_graph(g, error);
}

/* Whoever logs a record first gives it its title and authors, even one that a run has named. */
static void say_late_implementation(const graph *g) {
    const bl_verified *proven = &g->check->proven;
    const cited *kernel = find(g, bl_record_reference(&proven->subject, BL_ROLE_IMPLEMENTATION));
    if (kernel && kernel->index > BL_MIN(proven->index, proven->first_index))
        bl_check_say(g->check, BL_UNCHECKED, "implementation",
                     "whose kernel this is: entry %s was logged after the run, so anyone could "
                     "have given it its title and authors",
                     bl_grouped(kernel->index).text);
}

bl_status bl_check_citation(bl_check *check, bl_error *error) {
    bl_slice format = {0}, permalink = {0}, accessed = {0}, checkpoint = {0};
    bl_hash subject = {0};
    const cJSON *entries = NULL, *standing = NULL;
    const bl_member members[] = {
        {"format", BL_MEMBER_TEXT, &format},
        {"subject", BL_MEMBER_DIGEST, &subject},
        {"permalink", BL_MEMBER_TEXT, &permalink, .optional = true},
        {"accessed", BL_MEMBER_TEXT, &accessed, .optional = true},
        {"checkpoint", BL_MEMBER_TEXT, &checkpoint},
        {"entries", BL_MEMBER_LIST, (void *)&entries},
        {"standing", BL_MEMBER_OBJECT, (void *)&standing, .optional = true},
        {0},
    };
    BL_TRY(bl_members_read(check->proven.json, "the citation", members, error));
    BL_TRY(bl_check_head(check, checkpoint, error));

    graph g = {.check = check};
    bl_status status = check_entries(&g, entries, &subject, error);
    if (status == BL_OK)
        status = bl_check_state(check, g.corrections.items, g.corrections.count, standing, error);
    if (status == BL_OK)
        say_late_implementation(&g);
    free(g.entries.items);
    free(g.corrections.items);
    bl_map_free(&g.positions);
    bl_map_free(&g.absent);
    bl_buf_free(&g.shown);
    BL_TRY(status);

    if (names_another(permalink, &subject))
        return bl_fail(error, BL_NO, BL_E_PERMALINK, "the permalink names another record");
    if (permalink.data || accessed.data)
        bl_check_say(check, BL_UNCHECKED, "permalink",
                     "the permalink and the access date are unsigned; anyone could have set them");
    return BL_OK;
}
