/* The table of all that `serve` answers. spec/openapi.yaml describes the same routes. */
#ifndef BL_SERVER_ROUTES_H
#define BL_SERVER_ROUTES_H

#include "httpd/exchange.h"

/* Ends with one that has no pattern. The context of every handler is a bl_serving. */
extern const bl_route bl_routes[];

#endif
