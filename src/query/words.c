#include "query/words.h"

#include <ctype.h>

#define TERM(name) ((uint32_t)1 << BL_TERM_##name)
#define HARDWARE (TERM(PRODUCT) | TERM(HARDWARE) | TERM(SUPPORTED))
#define LABELS (TERM(NAME) | TERM(TITLE) | TERM(AUTHOR) | TERM(EXTERNAL_ID))
#define ANY_TEXT                                                                                   \
    (LABELS | TERM(PRODUCT) | TERM(HARDWARE) | TERM(OPERATION) | TERM(PROJECT) | TERM(STACK))

/* What surrounds a word that was copied from a sentence, a list or a reference. */
static bl_slice without_punctuation(bl_slice word) {
    static const char *const marks[] = {"\"", "'", "“", "”", "‘", "’", "…", ".", ",", ";",
                                        ":",  "(", ")", "[", "]", "{", "}", "?", "!"};
    bl_slice bare = word;
    for (size_t i = 0; i < BL_COUNT(marks);) {
        size_t before = bare.size, size = strlen(marks[i]);
        if (!bl_take_literal(&bare, marks[i]) && bare.size >= size &&
            bl_slice_is(bl_slice_part(bare, bare.size - size, size), marks[i]))
            bare.size -= size;
        i = bare.size < before ? 0 : i + 1;
    }
    return bare;
}

static void add_word(bl_arena *arena, bl_slice text, bl_word word, bl_words *words) {
    word.text = (bl_slice){bl_arena_copy(arena, text), text.size};
    if (text.size > 0)
        *BL_PUSH(words) = word;
}

/* `quotable` lets double quotes ask for a whole term. */
static void add_words(bl_arena *arena, const char *value, bl_word word, bool quotable,
                      bl_words *words) {
    char *lowered = bl_arena_copy(arena, bl_str(value ? value : ""));
    for (char *byte = lowered; *byte; byte++)
        *byte = bl_term_byte(*byte);
    bl_slice rest = bl_slice_trim(bl_str(lowered)), text;
    word.whole =
        quotable && rest.size > 2 && rest.data[0] == '"' && rest.data[rest.size - 1] == '"';
    if (word.whole) {
        add_word(arena, bl_slice_part(rest, 1, rest.size - 2), word, words);
        return;
    }
    size_t before = words->count;
    for (bl_slice cursor = rest; bl_take_field(&cursor, ' ', &text);)
        add_word(arena, without_punctuation(text), word, words);
    if (words->count == before) /* it is all punctuation */
        add_word(arena, rest, word, words);
}

void bl_words_of(bl_arena *arena, const bl_filter *filter, bl_words *words) {
    add_words(arena, filter->text, (bl_word){.terms = ANY_TEXT}, false, words);
    add_words(arena, filter->name, (bl_word){.terms = TERM(NAME)}, false, words);
    add_words(arena, filter->title, (bl_word){.terms = TERM(TITLE)}, false, words);
    add_words(arena, filter->source, (bl_word){.terms = TERM(SOURCE)}, true, words);
    add_words(arena, filter->hardware, (bl_word){.terms = HARDWARE}, true, words);
    add_words(arena, filter->project, (bl_word){.terms = TERM(AUTHOR) | TERM(PROJECT)}, true,
              words);
    add_words(arena, filter->operation, (bl_word){.terms = TERM(OPERATION), .operation = true},
              true, words);
}

bl_hits bl_hits_new(uint64_t size) {
    return (bl_hits){.own = bl_bits_new(size), .shared = bl_bits_new(size)};
}

void bl_hits_free(bl_hits *hits) {
    free(hits->own);
    free(hits->shared);
    *hits = (bl_hits){0};
}

/* A hardware name matches from the start of a word and never half a number, so that B200 is not
 * GB200, nor L4 L40S. A word that turns out to name some product is held to that in every term. */
typedef struct {
    bl_word *word;
    bl_hits bounded;
    bool names_product;
} finder;

static bool is_shared(bl_term term, bl_kind kind) {
    bl_link link = bl_link_to(kind);
    if (term == BL_TERM_AUTHOR)
        return link == BL_LINK_IMPLEMENTATION || kind == BL_KIND_SERVING_STACK;
    return link != BL_LINK_COUNT && !(((uint32_t)1 << term) & (LABELS | TERM(SUPPORTED)));
}

static void add_hit(bl_hits *hits, uint64_t index, bool shared) {
    bl_bits_add(hits->own, index);
    if (shared)
        bl_bits_add(hits->shared, index);
}

static bool is_control(char byte) {
    return (unsigned char)byte < ' ';
}

/* The word is at `at` in `term`, which starts with its bl_term and is followed by another byte. */
static void judge(finder *state, bl_slice term, size_t at, uint64_t index, bl_kind kind) {
    const bl_word *word = state->word;
    size_t end = at + word->text.size;
    const unsigned char *bytes = (const unsigned char *)term.data;
    bool bounded = !(isalnum(bytes[at - 1]) && isalnum(bytes[at])) &&
                   !(isdigit(bytes[end - 1]) && isdigit(bytes[end]));
    if (word->whole ? at != 1 || end != term.size : (HARDWARE >> bytes[0] & 1) && !bounded)
        return;
    bool shared = is_shared((bl_term)bytes[0], kind);
    add_hit(&state->word->hits, index, shared);
    if (bounded)
        add_hit(&state->bounded, index, shared);
    state->names_product |= bytes[0] == BL_TERM_PRODUCT;
}

static bl_status find_in_block(bl_search *search, finder *state, bl_slice terms, uint64_t index,
                               bl_error *error) {
    bl_slice text = state->word->text, passed;
    for (const char *hit; (hit = memmem(terms.data, terms.size, text.data, text.size));) {
        size_t start = (size_t)(hit - terms.data), end = start + text.size, at = 0;
        for (; !is_control(terms.data[start]); start--)
            at++;
        while (!is_control(terms.data[end]))
            end++;
        for (bl_slice before = bl_slice_part(terms, 0, start);
             bl_take_until(&before, BL_TERMS_END, &passed);)
            index++;
        bl_slice term = bl_slice_part(terms, start, end - start);
        terms = bl_slice_part(terms, end, SIZE_MAX);
        if (index >= search->size || !(state->word->terms >> term.data[0] & 1))
            continue;
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        for (; at + text.size <= term.size && !bl_bits_has(state->bounded.shared, index); at++)
            if (term.data[at] == text.data[0] && memcmp(&term.data[at], text.data, text.size) == 0)
                judge(state, term, at, index, links->kind);
    }
    return BL_OK;
}

static bl_status find_all(bl_search *search, finder *finders, size_t count, bl_error *error) {
    for (uint64_t first = 0; first < search->size; first += BL_SPAN_SIZE) {
        bl_slice terms;
        BL_TRY(bl_search_index_terms(search->index, first, &terms, error));
        for (size_t i = 0; i < count; i++)
            BL_TRY(find_in_block(search, &finders[i], terms, first, error));
    }
    return BL_OK;
}

bl_status bl_words_find(bl_search *search, bl_word *words, size_t count, bl_error *error) {
    finder *finders = bl_alloc(count, sizeof *finders);
    for (size_t i = 0; i < count; i++) {
        words[i].hits = bl_hits_new(search->size);
        finders[i] = (finder){.word = &words[i], .bounded = bl_hits_new(search->size)};
    }
    bl_status status = find_all(search, finders, count, error);
    for (size_t i = 0; i < count; i++) {
        const char *text = words[i].text.data;
        bool strict = finders[i].names_product && isalpha((unsigned char)text[0]) &&
                      strpbrk(text, "0123456789");
        bl_hits_free(strict ? &words[i].hits : &finders[i].bounded);
        if (strict)
            words[i].hits = finders[i].bounded;
    }
    free(finders);
    return status;
}
