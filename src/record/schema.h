/* The table of kinds: each one's name, apiVersion, schema and references. */
#ifndef BL_RECORD_SCHEMA_H
#define BL_RECORD_SCHEMA_H

#include "record/kind.h"
#include "record/value.h"

typedef enum {
    BL_SHAPE_VALUE,  /* one of `format` */
    BL_SHAPE_CHOICE, /* a string among `choices` */
    BL_SHAPE_OBJECT, /* `inner` lists up to 32 fields, and ends with one that has no key */
    BL_SHAPE_MAP,    /* inner[0] is the shape of each value, inner[1] of each key */
    BL_SHAPE_LIST,   /* inner[0] is the shape of each item */
    BL_SHAPE_SET,    /* a list of strings that is sorted and has no repeats, once normalised */
} bl_structure;

typedef struct bl_shape {
    const char *key; /* as a field of an object */
    bool required;
    bl_structure structure;
    bl_value_format format;
    uint16_t least, most; /* UTF-16 units of a string, or items of a list; `most` 0 is no limit */
    const struct bl_shape *inner;
    const char *const *choices; /* ends in NULL */
    /* Of an object: says what is wrong across its fields, or gives NULL. */
    const char *(*rule)(const cJSON *object);
} bl_shape;

/* Where a reference stands in a spec: keys separated by dots. */
typedef struct {
    const char *path;
    bl_role role;
} bl_reference_path;

typedef struct {
    const char *name, *api_version;
    bl_shape schema;                                 /* of the whole manifest */
    bl_reference_path references[BL_REFERENCES_MAX]; /* the required ones first */
} bl_kind_definition;

extern const bl_kind_definition bl_kinds[BL_KIND_COUNT];

/* The whole manifest of a known kind. */
static inline const bl_shape *bl_schema_of(bl_kind kind) {
    return &bl_kinds[kind].schema;
}

#endif
