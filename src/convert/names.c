#include "convert/names.h"

#include "base/text.h"

#include <strings.h>

#define SLUG_MAX 100
#define SHORTEST_HOST 2

static bool is_alphanumeric(char byte) {
    return bl_is_digit(byte) || bl_is_letter(byte);
}

char *bl_name_lower(bl_arena *arena, const char *text) {
    char *lower = bl_arena_copy(arena, bl_str(text));
    for (size_t i = 0; lower[i]; i++)
        if (bl_is_letter(lower[i]))
            lower[i] |= 0x20;
    return lower;
}

/* The runs of letters and digits, in lower case, with `gap` between them. */
static char *join_words(bl_arena *arena, const char *text, char gap, size_t most) {
    char *joined = bl_arena_alloc(arena, strlen(text) + 1, 1);
    size_t size = 0;
    for (size_t i = 0; text[i] && size + 1 < most; i++) {
        if (!is_alphanumeric(text[i]))
            continue;
        if (size > 0 && !is_alphanumeric(text[i - 1]))
            joined[size++] = gap;
        joined[size++] = (char)(text[i] | 0x20);
    }
    return joined;
}

const char *bl_name_token(bl_arena *arena, const char *text) {
    const char *token = join_words(arena, text, '_', SLUG_MAX);
    return token[0] >= 'a' ? token : bl_arena_printf(arena, "x_%s", token);
}

const char *bl_name_slug(bl_arena *arena, const char *text) {
    const char *slug = join_words(arena, text, '-', SLUG_MAX);
    return slug[0] ? slug : "unnamed";
}

const char *bl_name_fit(bl_arena *arena, const char *text, size_t size, bool exact) {
    bl_slice whole = bl_str(text);
    if (whole.size <= size)
        return text;
    bl_hash hash = bl_sha256(whole);
    bl_hash_text digest = exact ? bl_digest_text(&hash) : (bl_hash_text){0};
    bl_slice start = bl_text_cut(whole, size - strlen("…") - strlen(digest.text));
    return bl_arena_printf(arena, "%.*s…%s", BL_SLICE_ARGS(start), digest.text);
}

static bool in_word(char byte) {
    return is_alphanumeric(byte) || byte == '_' || byte == '-';
}

/* The size of the home folder that `text` starts with, or 0. A folder called home may lie anywhere,
 * as in /mnt/nfs/home/ada. */
static size_t home_size(const char *text, bool starts_path) {
    static const char *const parents[] = {"/home/", "/homes/", "/users/", "\\users\\",
                                          "\\\\users\\\\"};
    for (size_t i = 0; i < BL_COUNT(parents); i++) {
        size_t size = strlen(parents[i]);
        if (strncasecmp(text, parents[i], size) == 0)
            return size + strcspn(&text[size], "/\\ \t\n'\":;,)]}>|&");
    }
    bool root = starts_path && strncmp(text, "/root", 5) == 0 && !in_word(text[5]);
    return root ? 5 : 0;
}

/* The size of the host's name, or of its first label, if `text` starts with that word. */
static size_t host_size(const char *text, const char *host) {
    size_t sizes[] = {strlen(host), strcspn(host, ".")};
    for (size_t i = 0; i < BL_COUNT(sizes); i++)
        if (sizes[i] >= SHORTEST_HOST && strncasecmp(text, host, sizes[i]) == 0 &&
            !is_alphanumeric(text[sizes[i]]) && text[sizes[i]] != '_')
            return sizes[i];
    return 0;
}

const char *bl_name_scrub(bl_arena *arena, const char *text, const char *host) {
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '/' && text[plain] != '\\' &&
           !(host && (text[plain] | 0x20) == (host[0] | 0x20) && host_size(&text[plain], host)))
        plain++;
    if (!text[plain])
        return text;

    bl_buf clean = {0}, visible = {0};
    for (size_t at = 0; text[at];) {
        bool starts = at == 0 || (!is_alphanumeric(text[at - 1]) && text[at - 1] != '_');
        /* A compiler's option is joined to its path, as in -I/root/include. */
        bool option = at >= 2 && text[at - 2] == '-';
        size_t home =
            text[at] == '/' || text[at] == '\\' ? home_size(&text[at], starts || option) : 0;
        size_t own = host && starts ? host_size(&text[at], host) : 0;
        if (home || own)
            bl_buf_add_str(&clean, home ? "~" : "<host>");
        else
            bl_buf_add_byte(&clean, text[at]);
        at += home ? home : BL_MAX(own, 1);
    }
    bl_buf_add_visible(&visible, bl_buf_slice(&clean));
    bl_buf_free(&clean);
    return bl_arena_adopt(arena, &visible).data;
}

void bl_name_scrub_tree(bl_arena *arena, cJSON *tree, const char *host) {
    if (cJSON_IsString(tree))
        tree->valuestring = (char *)bl_name_scrub(arena, tree->valuestring, host);
    for (cJSON *item = tree->child; item; item = item->next) {
        if (item->string)
            item->string = (char *)bl_name_scrub(arena, item->string, NULL);
        bl_name_scrub_tree(arena, item, host);
    }
}
