/* Logs the run on standard input, checks its citation, and prints that.
 *
 *     cc harness.c $(pkg-config --cflags --libs benchlog) -o harness
 *     ./harness runs "$(cat runs.vkey)" < bundle.yaml > run.json */
#include <benchlog.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static char bundle[1 << 22];
    if (argc != 3)
        return BL_USAGE;
    size_t size = fread(bundle, 1, sizeof bundle, stdin);

    bl_handle *log = NULL;
    bl_appended appended = {0};
    char *citation = NULL;
    bl_error error;
    bl_status status = bl_open(argv[1], NULL, BL_READ_WRITE, &log, &error);
    if (status == BL_OK)
        status = bl_append(log, "bundle", bundle, size, &appended, &error);
    if (status == BL_OK)
        status = bl_append_standings(log, NULL, &error);
    if (status == BL_OK)
        status = bl_cite(log, appended.ref, &citation, &error);
    if (status == BL_OK)
        status = bl_verify_citation(argv[2], citation, strlen(citation), NULL, &error);

    if (status == BL_OK)
        (void)fputs(citation, stdout);
    else
        (void)fprintf(stderr, "%s\n", error.message);
    free(citation);
    free(appended.json);
    bl_close(log);
    return (int)status;
}
