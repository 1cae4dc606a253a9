/* Prints the routes of `benchlog serve`, for the test that holds the OpenAPI file against them. */
#include "server/routes.h"

#include <stdio.h>

int main(void) {
    for (const bl_route *route = bl_routes; route->pattern; route++)
        printf("%s %s\n", route->method, route->pattern);
    return 0;
}
