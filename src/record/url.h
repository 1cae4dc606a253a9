/* The rule for URLs in manifests. */
#ifndef BL_RECORD_URL_H
#define BL_RECORD_URL_H

#include <stdbool.h>

/* Whether a browser would read `text` as an https URL (url.spec.whatwg.org, 4.4), which is
 * KernelIndex's rule. That is lenient: it need not start with "https://". Hosts that are not ASCII
 * are taken on trust. */
bool bl_url_is_https(const char *text);

#endif
