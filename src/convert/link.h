/* The last step for a bundle: each member is checked, and named by its digest in those after it. */
#ifndef BL_CONVERT_LINK_H
#define BL_CONVERT_LINK_H

#include "convert/layers.h"

/* Also ends the run's name with the first digits of its digest, so that each run has its own. What
 * is wrong goes to `layers->conflicts`. */
void bl_bundle_link(bl_layers *layers, bool serving);

#endif
