/* A proof's path as a tree seen from the side. Widths are schematic: true ones would hide all but
 * the largest subtrees. */
#include "web/path.h"

#include "tlog/merkle.h"

#include <math.h>

/* The drawing area within path.html's viewBox. */
#define WIDTH 300.0
#define HEIGHT 110.0

/* The leaves that one hash of a proof stands for. */
typedef struct {
    uint64_t first, count;
} subtree;

/* From the leaf's sibling up, as in RFC 9162, 2.1.3.1. */
static size_t siblings_of(uint64_t index, uint64_t size, subtree *siblings) {
    size_t count = 0;
    for (unsigned level = 0; (size - 1) >> level > 0; level++) {
        uint64_t first = ((index >> level) ^ 1) << level;
        if (first < size)
            siblings[count++] =
                (subtree){.first = first, .count = BL_MIN((uint64_t)1 << level, size - first)};
    }
    return count;
}

static double breadth(uint64_t leaves) {
    return 3 + log2((double)leaves);
}

static void put_place(bl_arena *arena, cJSON *object, const char *key, double place) {
    bl_json_put_number(arena, object, key, round(place * 10) / 10);
}

static cJSON *put_node(bl_arena *arena, cJSON *parent, const char *key, double x, double y) {
    cJSON *node = bl_json_put_object(arena, parent, key);
    put_place(arena, node, "x", x);
    put_place(arena, node, "y", y);
    return node;
}

cJSON *bl_path_figure(bl_arena *arena, uint64_t index, uint64_t size) {
    subtree siblings[BL_PROOF_MAX];
    size_t count = siblings_of(index, size, siblings);
    double before = 0, total = breadth(1);
    for (size_t i = 0; i < count; i++) {
        before += siblings[i].first < index ? breadth(siblings[i].count) : 0;
        total += breadth(siblings[i].count);
    }
    double scale = WIDTH / total, rise = HEIGHT / (double)(count + 1);
    double left = before * scale, right = left + breadth(1) * scale, y = HEIGHT;

    cJSON *figure = bl_json_new(arena, cJSON_Object);
    cJSON *leaf = put_node(arena, figure, "leaf", (left + right) / 2, y);
    bl_json_put_text(arena, leaf, "anchor", bl_label_anchor((left + right) / 2 / WIDTH));
    put_node(arena, figure, "root", WIDTH / 2, 0);
    cJSON *steps = bl_json_put_array(arena, figure, "steps");
    for (size_t i = 0; i < count; i++) {
        double width = breadth(siblings[i].count) * scale;
        double from = siblings[i].first < index ? left - width : right;
        left = fmin(left, from);
        right = fmax(right, from + width);
        y -= rise;
        cJSON *step = put_node(arena, steps, NULL, (left + right) / 2, y - rise);
        put_node(arena, step, "apex", from + width / 2, y);
        put_place(arena, step, "left", from + width * 0.08);
        put_place(arena, step, "right", from + width * 0.92);
        bl_json_put_uint(arena, step, "first", siblings[i].first);
        bl_json_put_uint(arena, step, "last", siblings[i].first + siblings[i].count - 1);
    }
    return figure;
}
