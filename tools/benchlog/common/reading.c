#include "benchlog/common/reading.h"

bl_status cli_trust(cli_call *call, const bl_trust **trust, bl_error *error) {
    *trust = NULL;
    if (!call->trust)
        return BL_OK;
    bl_trust *loaded = bl_arena_alloc(call->arena, 1, sizeof *loaded);
    BL_TRY(bl_trust_load(call->arena, call->trust, loaded, error));
    *trust = loaded;
    return BL_OK;
}

bl_status cli_open_log(cli_call *call, cli_freshness freshness, cli_reading *reading,
                       bl_error *error) {
    (void)freshness;
    *reading = (cli_reading){0};
    BL_TRY(cli_trust(call, &reading->trust, error));
    return bl_log_open(call->log, false, &reading->log, error);
}

bl_status cli_open_view(cli_call *call, cli_reading *reading, bl_error *error) {
    BL_TRY(cli_open_log(call, CLI_CACHED, reading, error));
    BL_TRY(bl_view_open(reading->log, call->at, &reading->view, error));
    return bl_view_trust(&reading->view, reading->trust, &reading->assurance, error);
}

void cli_close_reading(cli_reading *reading) {
    bl_view_close(&reading->view);
    bl_log_close(reading->log);
    *reading = (cli_reading){0};
}

bl_status cli_read(cli_call *call, cli_reader *reader, bl_error *error) {
    cli_reading reading;
    bl_status status = cli_open_view(call, &reading, error);
    if (status == BL_OK)
        status = reader(call, &reading, error);
    cli_close_reading(&reading);
    return status;
}
