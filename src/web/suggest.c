#include "web/suggest.h"

#include "base/spelling.h"
#include "render/format.h"
#include "web/home.h"
#include "web/link.h"

#define NAMES_READ 150 /* of each kind: those with the most runs */
#define NAMES_OFFERED 8
#define WORDS_MAX 8

typedef BL_VECTOR(const char *) vocabulary;

/* Adds each word of a name, and each part of a word such as "fused_add_rmsnorm". */
static void add_words(bl_arena *arena, vocabulary *known, const char *name) {
    for (bl_slice rest = bl_str(name ? name : ""), word; bl_take_field(&rest, ' ', &word);) {
        if (memchr(word.data, '_', word.size))
            *BL_PUSH(known) = bl_arena_copy(arena, word);
        for (bl_slice part; bl_take_field(&word, '_', &part);)
            *BL_PUSH(known) = bl_arena_copy(arena, part);
    }
}

/* The word itself if a name holds it, or if none is near. */
static const char *respelt(const vocabulary *known, const char *word) {
    bl_spelling spelling = {.word = word};
    for (size_t i = 0; i < known->count; i++) {
        if (strcasestr(known->items[i], word))
            return word;
        bl_spelling_try(&spelling, known->items[i]);
    }
    return spelling.nearest ? spelling.nearest : word;
}

static void put_search(const bl_page_context *context, cJSON *list, const char *field,
                       const char *text) {
    cJSON *search = bl_json_put_object(context->arena, list, NULL);
    bl_json_put_text(context->arena, search, "text", text);
    bl_json_put_text(context->arena, search, "href", bl_query_with(context, field, text));
}

static void put_variants(const bl_page_context *context, const vocabulary *known, const char *field,
                         cJSON *spellings, cJSON *shorter) {
    bl_arena *arena = context->arena;
    const char *text = bl_request_field(arena, context->request, field), *words[WORDS_MAX],
               *mended = NULL;
    size_t count = 0;
    bool changed = false;
    for (bl_slice rest = bl_str(text ? text : ""), word;
         count < WORDS_MAX && bl_take_field(&rest, ' ', &word);)
        if (word.size)
            words[count++] = bl_arena_copy(arena, word);
    for (size_t i = 0; i < count; i++) {
        const char *word = respelt(known, words[i]), *others = NULL;
        changed = changed || word != words[i];
        mended = bl_joined(arena, mended, " ", word);
        for (size_t j = 0; j < count; j++)
            others = j == i ? others : bl_joined(arena, others, " ", words[j]);
        if (others)
            put_search(context, shorter, field, others);
    }
    if (changed)
        put_search(context, spellings, field, mended);
}

bl_status bl_suggestions_put(bl_page_context *context, bl_error *error) {
    static const char *const lists[][2] = {
        {"hardware", "name"}, {"operations", "title"}, {"models", "title"}, {"projects", "name"}};
    static const char *const fields[] = {"text", "hardware", "operation", "project"};
    bl_arena *arena = context->arena;
    cJSON *overview = NULL;
    BL_TRY(bl_overview_put(context, NAMES_READ, NAMES_OFFERED, &overview, error));
    vocabulary known = {0};
    for (size_t i = 0; i < BL_COUNT(lists); i++)
        for (const cJSON *line = bl_first_at(overview, lists[i][0]); line; line = line->next)
            add_words(arena, &known, bl_text_at(line, lists[i][1]));
    cJSON *advice = bl_json_put_object(arena, context->model, "advice");
    cJSON *spellings = bl_json_put_array(arena, advice, "spellings"),
          *shorter = bl_json_put_array(arena, advice, "shorter");
    for (size_t i = 0; i < BL_COUNT(fields); i++)
        put_variants(context, &known, fields[i], spellings, shorter);
    free(known.items);
    return BL_OK;
}
