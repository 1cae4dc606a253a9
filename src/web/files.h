/* The templates, scripts and styles that the build embeds. */
#ifndef BL_WEB_FILES_H
#define BL_WEB_FILES_H

#include "base/bytes.h"

typedef struct {
    const char *name; /* without its folder */
    bl_slice bytes;
} bl_web_file;

/* Each list ends with a NULL name. */
extern const bl_web_file bl_web_templates[], bl_web_assets[];

/* Changes whenever an asset does, so that browsers may keep them. */
extern const char bl_web_assets_version[];

/* NULL if the list has no such file. */
static inline const bl_web_file *bl_web_file_find(const bl_web_file *files, bl_slice name) {
    while (files->name && !bl_slice_is(name, files->name))
        files++;
    return files->name ? files : NULL;
}

#endif
