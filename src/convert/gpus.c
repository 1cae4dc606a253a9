#include "convert/gpus.h"

#include "convert/csv.h"
#include "convert/loose_json.h"
#include "convert/names.h"
#include "convert/partial.h"
#include "json/number.h"

#include <strings.h>

#define MEBIBYTE 1048576.0

typedef struct {
    bl_arena *arena;
    cJSON *gpus;
    const bl_csv *table;
} survey;

void bl_environment_note(bl_arena *arena, cJSON *spec, const char *key, const char *value) {
    if (value && value[0])
        bl_json_put_text(arena, bl_partial_at(arena, spec, "settings.environmentVariables"), key,
                         value);
}

/* NULL for "[N/A]", "[Not Supported]" and the like. */
static const char *known(const char *text) {
    return text && text[0] && text[0] != '[' && strcmp(text, "N/A") != 0 ? text : NULL;
}

static void set_amount(bl_arena *arena, cJSON *gpu, const char *path, const char *text,
                       double scale) {
    bl_slice rest = bl_str(text ? text : "");
    double number = 0;
    if (bl_take_number(&rest, &number) && number > 0)
        bl_partial_set(arena, gpu, path, bl_json_new_number(arena, number * scale));
}

static void set_switch(bl_arena *arena, cJSON *gpu, const char *path, const char *text) {
    if (text)
        bl_partial_set(arena, gpu, path,
                       bl_json_new(arena, strcmp(text, "Enabled") == 0 ? cJSON_True : cJSON_False));
}

static const char *field(const survey *in, const bl_csv_row *row, const char *name) {
    size_t column = bl_csv_column(in->table, name);
    return column == SIZE_MAX ? NULL : known(row->cells[column]);
}

static bl_status add_nvidia(void *context, const bl_csv_row *row, bl_error *error) {
    static const char *const settings[] = {"clocks.applications.graphics",
                                           "clocks.applications.memory", "clocks.max.sm",
                                           "clocks.max.memory", "mig.mode.current"};
    const survey *in = context;
    bl_arena *arena = in->arena;
    const char *capability = field(in, row, "compute_cap");
    (void)error;
    if (!field(in, row, "name"))
        return BL_OK;
    cJSON *gpu = bl_json_put_object(arena, in->gpus, NULL);
    bl_partial_set_text(arena, gpu, "hardware.vendor", "nvidia");
    bl_partial_set_text(arena, gpu, "hardware.product", field(in, row, "name"));
    bl_slice minor = bl_str(capability ? capability : ""), major;
    if (bl_take_until(&minor, '.', &major))
        bl_partial_set_text(
            arena, gpu, "hardware.architecture",
            bl_name_token(arena,
                          bl_arena_printf(arena, "sm_%.*s%s", BL_SLICE_ARGS(major), minor.data)));
    set_amount(arena, gpu, "hardware.memoryBytes", field(in, row, "memory.total"), MEBIBYTE);
    bl_partial_set_text(arena, gpu, "software.driver", field(in, row, "driver_version"));
    set_amount(arena, gpu, "settings.powerLimitWatts", field(in, row, "power.limit"), 1);
    set_switch(arena, gpu, "settings.persistenceMode", field(in, row, "persistence_mode"));
    set_switch(arena, gpu, "settings.eccEnabled", field(in, row, "ecc.mode.current"));
    for (size_t i = 0; i < BL_COUNT(settings); i++)
        bl_environment_note(arena, gpu, settings[i], field(in, row, settings[i]));
    return BL_OK;
}

void bl_gpus_read_nvidia(bl_arena *arena, bl_slice text, cJSON *gpus) {
    bl_csv table;
    bl_error error;
    survey in = {.arena = arena, .gpus = gpus, .table = &table};
    if (!bl_csv_find(arena, "nvidia-smi", text, &table) ||
        bl_csv_each(&table, add_nvidia, &in, &error) != BL_OK)
        gpus->child = NULL;
}

/* The letter case of its keys changes from release to release. */
static const char *member(const cJSON *object, const char *key) {
    for (const cJSON *item = object ? object->child : NULL; item; item = item->next)
        if (item->string && strcasecmp(item->string, key) == 0)
            return known(cJSON_GetStringValue(item));
    return NULL;
}

static bl_status add_rocm(void *context, const cJSON *root, bl_error *error) {
    const survey *in = context;
    bl_arena *arena = in->arena;
    (void)error;
    for (const cJSON *card = root->child; card; card = card->next) {
        const char *product = member(card, "Card Series"), *version = member(card, "GFX Version");
        product = product ? product : member(card, "Device Name");
        product = product ? product : member(card, "Card Model");
        if (!card->string || !bl_slice_starts(bl_str(card->string), "card") || !product)
            continue;
        cJSON *gpu = bl_json_put_object(arena, in->gpus, NULL);
        bl_partial_set_text(arena, gpu, "hardware.vendor", "amd");
        bl_partial_set_text(arena, gpu, "hardware.product", product);
        bl_partial_set_text(arena, gpu, "hardware.architecture",
                            version ? bl_name_token(arena, version) : NULL);
        set_amount(arena, gpu, "hardware.memoryBytes", member(card, "VRAM Total Memory (B)"), 1);
        bl_partial_set_text(arena, gpu, "software.driver",
                            member(bl_json_get(root, "system"), "Driver version"));
        set_amount(arena, gpu, "settings.powerLimitWatts",
                   member(card, "Max Graphics Package Power (W)"), 1);
        bl_environment_note(arena, gpu, "performance_level", member(card, "Performance Level"));
    }
    return BL_OK;
}

void bl_gpus_read_rocm(bl_arena *arena, bl_slice text, cJSON *gpus) {
    bl_error error;
    survey in = {.arena = arena, .gpus = gpus};
    if (bl_loose_read("rocm-smi", text, add_rocm, &in, &error) != BL_OK)
        gpus->child = NULL;
}
