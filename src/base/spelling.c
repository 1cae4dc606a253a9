#include "base/spelling.h"

#include "base/bytes.h"

#define LONGEST 48

static bool same(char a, char b) {
    return a == b || ((a | 0x20) == (b | 0x20) && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* How many insertions, deletions, changes and swaps of neighbours turn `a` into `b`. */
static size_t slips(bl_slice a, bl_slice b) {
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            int least = (int)(i + j);
            if (i > 0 && j > 0)
                least = BL_MIN(BL_MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && same(a.data[i - 1], b.data[j - 2]) &&
                same(a.data[i - 2], b.data[j - 1]))
                least = BL_MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a.size][b.size];
}

void bl_spelling_try(bl_spelling *spelling, const char *name) {
    bl_slice word = bl_str(spelling->word), known = bl_str(name);
    if (word.size > LONGEST || known.size > LONGEST)
        return;
    size_t distance = slips(word, known);
    bool close = distance <= BL_MIN((known.size + 1) / 3, 3) ||
                 (word.size >= 3 && bl_slice_starts(known, spelling->word));
    if (close && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
