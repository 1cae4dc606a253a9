/* The filters of find: their names, their values and what each asks of a record. */
#include "query/filter.h"

#include <ctype.h>
#include <strings.h>

#define BIT(number) ((uint32_t)1 << (number))
#define RUNS (BIT(BL_KIND_RUN) | BIT(BL_KIND_SERVING_RUN))
#define REMARKS (BIT(BL_KIND_ATTESTATION) | BIT(BL_KIND_CORRECTION))
#define PLACES_MAX 6
#define TEXT_MAX 500

typedef struct field field;

struct field {
    bl_filter_field about;
    bl_status (*set)(bl_filter *filter, const field *self, const char *value, bl_error *error);
    size_t offset; /* of its text in bl_filter */
    /* A text is looked for at these paths, and then in the records named in these roles, which
     * these kinds have. A remark's subject is always looked at. */
    const char *places[PLACES_MAX];
    uint32_t roles, referrers;
};

static bl_status refuse(const field *self, const char *value, const char *expected,
                        bl_error *error) {
    return bl_fail(error, BL_USAGE, BL_E_FILTER, "%s: \"%.100s\" is not %s", self->about.name,
                   value, expected);
}

static const char *text_of(const bl_filter *filter, const field *self) {
    const char *text = NULL;
    memcpy(&text, &((const char *)filter)[self->offset], sizeof text);
    return text;
}

static bl_status set_text(bl_filter *filter, const field *self, const char *value,
                          bl_error *error) {
    if (text_of(filter, self))
        return bl_fail(error, BL_USAGE, BL_E_FILTER,
                       "%s is given twice; put all its words in one value", self->about.name);
    if (strlen(value) > TEXT_MAX)
        return refuse(self, value, "a text of at most 500 bytes", error);
    memcpy(&((char *)filter)[self->offset], &value, sizeof value);
    return BL_OK;
}

static bl_status set_date(bl_filter *filter, const field *self, const char *value,
                          bl_error *error) {
    static const char least[] = "0000-01-01", most[] = "9999-12-31";
    size_t size = strlen(value);
    bool valid = size == 4 || size == 7 || size == 10;
    for (size_t i = 0; valid && i < size; i++)
        valid = least[i] == '-' ? value[i] == '-' : isdigit((unsigned char)value[i]);
    for (size_t i = 5; valid && i < size; i += 3)
        valid = strncmp(&value[i], &least[i], 2) >= 0 && strncmp(&value[i], &most[i], 2) <= 0;
    if (!valid)
        return refuse(self, value, "a date such as 2026-04-14, 2026-04 or 2026", error);
    return set_text(filter, self, value, error);
}

/* Sets a bit for each name that contains one of the words of `value`, which commas separate. */
static bl_status set_choices(const field *self, const char *value, const char *const *names,
                             size_t count, uint32_t *chosen, bl_error *error) {
    bl_arena arena = {0};
    bl_slice rest = bl_str(value), word;
    uint32_t found = 1;
    while (found && bl_take_field(&rest, ',', &word)) {
        const char *part = bl_arena_copy(&arena, bl_slice_trim(word));
        found = 0;
        for (size_t i = 0; i < count; i++)
            found |= *part && strcasestr(names[i], part) ? BIT(i) : 0;
        *chosen |= found;
    }
    const char *expected = "one of";
    for (size_t i = 0; !found && i < count; i++)
        expected = bl_arena_printf(&arena, "%s%s %s", expected, i ? "," : "", names[i]);
    bl_status status = found ? BL_OK : refuse(self, value, expected, error);
    bl_arena_free(&arena);
    return status;
}

static bl_status set_kinds(bl_filter *filter, const field *self, const char *value,
                           bl_error *error) {
    const char *names[BL_KIND_COUNT];
    for (size_t i = 0; i < BL_COUNT(names); i++)
        names[i] = bl_kind_name((bl_kind)i);
    return set_choices(self, value, names, BL_COUNT(names), &filter->kinds, error);
}

static bl_status set_states(bl_filter *filter, const field *self, const char *value,
                            bl_error *error) {
    const char *names[BL_STATE_RETRACTED + 1];
    for (size_t i = 0; i < BL_COUNT(names); i++)
        names[i] = bl_state_name((bl_state)i);
    return set_choices(self, value, names, BL_COUNT(names), &filter->states, error);
}

static bl_status set_order(bl_filter *filter, const field *self, const char *value,
                           bl_error *error) {
    filter->newest_first = strcmp(value, "newest") == 0;
    if (!filter->newest_first && strcmp(value, "oldest") != 0)
        return refuse(self, value, "oldest or newest", error);
    return BL_OK;
}

static bl_status set_start(bl_filter *filter, const field *self, const char *value,
                           bl_error *error) {
    filter->has_start = bl_decimal_parse(bl_str(value), &filter->start);
    return filter->has_start ? BL_OK : refuse(self, value, "an index", error);
}

static bl_status set_limit(bl_filter *filter, const field *self, const char *value,
                           bl_error *error) {
    if (!bl_decimal_parse(bl_str(value), &filter->limit) || !filter->limit)
        return refuse(self, value, "a number from 1 up", error);
    return BL_OK;
}

#define TEXT(member) set_text, offsetof(bl_filter, member)

static const field fields[] = {
    {{"kind", "KIND", "of this kind; a part such as \"run\" or \"workload\" means several"},
     set_kinds},
    {{"text", "TEXT", "with this in its name, title, authors or external id"},
     TEXT(text),
     {"metadata.name", "metadata.title", "metadata.authors", "spec.sourceNative.externalId"}},
    {{"name", "TEXT", "with this in its name"}, TEXT(name), {"metadata.name"}},
    {{"title", "TEXT", "with this in its title"}, TEXT(title), {"metadata.title"}},
    {{"hardware", "TEXT", "on this vendor's hardware, product or architecture"},
     TEXT(hardware),
     {"spec.hardware", "spec.topology", "spec.support.productsTested",
      "spec.support.hardwareArchitectures"},
     BIT(BL_ROLE_ENVIRONMENT),
     BIT(BL_KIND_RUN)},
    {{"source", "TEXT", "published by this source"}, TEXT(source), {"spec.sourceNative.source"}},
    {{"operation", "TEXT", "of this operation (name, family or digest), benchmark or model"},
     TEXT(operation),
     {"spec.sourceNative.benchmark", "spec.operationSpecDigest", "spec.operation.specDigest",
      "spec.family", "spec.model"},
     BIT(BL_ROLE_WORKLOAD) | BIT(BL_ROLE_OPERATION) | BIT(BL_ROLE_MODEL),
     RUNS | BIT(BL_KIND_WORKLOAD_CASE) | BIT(BL_KIND_WORKLOAD_SUITE) | BIT(BL_KIND_IMPLEMENTATION)},
    {{"project", "TEXT", "by this author, repository or serving stack"},
     TEXT(project),
     {"metadata.authors", "spec.name", "spec.repository", "spec.projectRevision.repository",
      "spec.project"},
     BIT(BL_ROLE_IMPLEMENTATION) | BIT(BL_ROLE_CONFIGURATION) | BIT(BL_ROLE_STACK),
     RUNS | BIT(BL_KIND_SERVING_CONFIGURATION)},
    {{"state", "STATE", "runs that are active, retracted or superseded"}, set_states},
    {{"since", "DATE", "observed, attested or corrected on or after this day, month or year"},
     set_date,
     offsetof(bl_filter, since)},
    {{"until", "DATE", "the same, on or before it"}, set_date, offsetof(bl_filter, until)},
    {{"order", "ORDER", "oldest (the default) or newest first"}, set_order},
    {{"start", "INDEX", "start at this entry, as the page before says"}, set_start},
    {{"limit", "N", "list at most so many"}, set_limit},
};

_Static_assert(BL_COUNT(fields) == BL_FILTER_FIELDS, "find.h counts the fields");

const bl_filter_field *bl_filter_field_at(size_t position) {
    return position < BL_COUNT(fields) ? &fields[position].about : NULL;
}

bl_status bl_filter_set(bl_filter *filter, bl_slice name, const char *value, bl_error *error) {
    /* A form sends its empty fields too. */
    for (size_t i = 0; i < BL_COUNT(fields); i++)
        if (bl_slice_is(name, fields[i].about.name))
            return *value ? fields[i].set(filter, &fields[i], value, error) : BL_OK;
    bl_buf names = {0};
    for (size_t i = 0; i < BL_COUNT(fields); i++)
        bl_buf_printf(&names, "%s%s", i ? ", " : "", fields[i].about.name);
    bl_error_set(error, BL_USAGE, BL_E_FILTER, "there is no filter \"%.*s\"; choose from %s",
                 BL_SLICE_ARGS(bl_slice_part(name, 0, 100)), names.data);
    bl_buf_free(&names);
    return BL_USAGE;
}

bl_status bl_filter_parse(bl_filter *filter, const char *word, bl_error *error) {
    bl_slice value = bl_str(word), name = bl_str("text");
    (void)bl_take_until(&value, '=', &name);
    return bl_filter_set(filter, name, value.size ? value.data : "", error);
}

static bool holds_text(const cJSON *value, const char *text) {
    if (cJSON_IsString(value))
        return strcasestr(value->valuestring, text);
    for (const cJSON *child = value ? value->child : NULL; child; child = child->next)
        if (holds_text(child, text))
            return true;
    return false;
}

static bl_status find_text(bl_lookup *lookup, const field *self, const char *text,
                           const bl_record *record, bool *found, bl_error *error) {
    /* An operation is known by its labels. */
    *found = record->kind == BL_KIND_OPERATION && self->roles & BIT(BL_ROLE_OPERATION) &&
             (holds_text(bl_json_at(record->manifest, "metadata.name"), text) ||
              holds_text(bl_json_at(record->manifest, "metadata.title"), text));
    for (size_t i = 0; !*found && i < PLACES_MAX && self->places[i]; i++)
        *found = holds_text(bl_json_at(record->manifest, self->places[i]), text);
    for (size_t i = 0; !*found && i < record->reference_count; i++) {
        const bl_record *target = NULL;
        bl_role role = record->references[i].role;
        if (role == BL_ROLE_SUBJECT || self->roles & BIT(role))
            BL_TRY(bl_lookup_follow(lookup, record, role, &target, error));
        if (target)
            BL_TRY(find_text(lookup, self, text, target, found, error));
    }
    return BL_OK;
}

static bool is_in_period(const bl_filter *filter, const bl_record *record) {
    static const char *const places[] = {"observedAt", "attestedAt", "correctedAt"};
    const char *time = NULL;
    for (size_t i = 0; !time && i < BL_COUNT(places); i++)
        time = bl_json_text(record->spec, places[i]);
    if (!time)
        return !filter->since && !filter->until;
    return (!filter->since || strcmp(time, filter->since) >= 0) &&
           (!filter->until || strncmp(time, filter->until, strlen(filter->until)) <= 0);
}

bl_status bl_filter_admits(bl_snapshot *snapshot, const bl_filter *filter,
                           const bl_summary *summary, bool *admits, bl_error *error) {
    uint32_t kinds = filter->kinds ? filter->kinds : UINT32_MAX;
    if (filter->since || filter->until)
        kinds &= RUNS | REMARKS;
    *admits = BIT(summary->kind) & kinds & (filter->states ? RUNS : UINT32_MAX);
    if (!*admits || !filter->states)
        return BL_OK;
    bl_state state = BL_STATE_ACTIVE;
    BL_TRY(bl_snapshot_state(snapshot, &summary->digest, &state, error));
    *admits = filter->states & BIT(state);
    return BL_OK;
}

/* RFC 8785 writes all but these as they are. */
static bool is_verbatim(const char *text) {
    while ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

/* The words that a field looks for. */
static bl_slice words_of(const bl_filter *filter, const field *self) {
    const char *text = self->places[0] ? text_of(filter, self) : NULL;
    return bl_str(text ? text : "");
}

static bool take_word(bl_slice *words, char word[TEXT_MAX + 1]) {
    bl_slice taken;
    if (!bl_take_field(words, ' ', &taken))
        return false;
    taken = bl_slice_part(taken, 0, TEXT_MAX);
    *(char *)mempcpy(word, taken.data, taken.size) = '\0';
    return true;
}

bool bl_filter_may_pass(const bl_filter *filter, bl_kind kind, const char *entry) {
    char word[TEXT_MAX + 1];
    for (size_t i = 0; i < BL_COUNT(fields); i++) {
        if (BIT(kind) & (fields[i].referrers | REMARKS))
            continue;
        for (bl_slice words = words_of(filter, &fields[i]); take_word(&words, word);)
            if (is_verbatim(word) && !strcasestr(entry, word))
                return false;
    }
    return true;
}

bl_status bl_filter_passes(bl_lookup *lookup, const bl_filter *filter, const bl_record *record,
                           bool *passes, bl_error *error) {
    char word[TEXT_MAX + 1];
    bl_lookup_trim(lookup);
    *passes = is_in_period(filter, record);
    for (size_t i = 0; i < BL_COUNT(fields); i++)
        for (bl_slice words = words_of(filter, &fields[i]); *passes && take_word(&words, word);)
            if (*word)
                BL_TRY(find_text(lookup, &fields[i], word, record, passes, error));
    return BL_OK;
}

bl_status bl_filter_match(bl_snapshot *snapshot, const bl_filter *filter, const bl_record *record,
                          bool *matches, bl_error *error) {
    BL_TRY(bl_filter_admits(snapshot, filter, &(bl_summary){record->digest, record->kind}, matches,
                            error));
    bl_lookup lookup = {.snapshot = snapshot};
    bl_status status = *matches ? bl_filter_passes(&lookup, filter, record, matches, error) : BL_OK;
    bl_lookup_free(&lookup);
    return status;
}
