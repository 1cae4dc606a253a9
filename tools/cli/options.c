#include "cli/options.h"

#include "base/spelling.h"
#include "cli/values.h"
#include "tlog/key.h"

const cli_global cli_globals[] = {
    {{"log", CLI_TEXT, "DIR|URL", "the log's folder or address"},
     CLI_LOG | CLI_LOG_OPTIONAL,
     "BENCHLOG_LOG"},
    {{"key", CLI_TEXT, "FILE", "the signing key; by default the log's folder with .key added"},
     CLI_KEY,
     "BENCHLOG_KEY"},
    {{"trust", CLI_TEXT, "KEY|FILE", "a verifier key, a file of them, or a witness policy file"},
     CLI_TRUST,
     "BENCHLOG_TRUST"},
    {{"token", CLI_TEXT, "FILE", "a file with the token for a server"},
     CLI_TOKEN,
     "BENCHLOG_TOKEN"},
    {{"at", CLI_NUMBER, "SIZE", "read the log as it was when it had this many entries"}, CLI_AT},
    {{"json", CLI_FLAG, NULL, "print one JSON object, on failure too"}},
    {{"help", CLI_FLAG, NULL, "show this help"}},
    {{"version", CLI_FLAG, NULL, "show the version"}},
    {{0}},
};

bool cli_takes(const cli_command *command, const cli_global *global) {
    return !global->bits || (global->bits & command->globals);
}

static const cli_option *find_option(const cli_command *command, const char *name) {
    for (const cli_option *option = command->options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    for (const cli_global *global = cli_globals; global->option.name; global++)
        if (strcmp(global->option.name, name) == 0)
            return &global->option;
    return NULL;
}

static const cli_given *find_given(const cli_call *call, const char *name) {
    const cli_option *option = find_option(call->command, name);
    if (!option)
        abort();
    for (size_t i = 0; i < call->given_count; i++)
        if (call->given[i].option == option)
            return &call->given[i];
    return NULL;
}

bool cli_flag(const cli_call *call, const char *name) {
    return find_given(call, name) != NULL;
}

const char *cli_text(const cli_call *call, const char *name) {
    const cli_given *given = find_given(call, name);
    return given ? given->value : NULL;
}

const char *const *cli_list(const cli_call *call, const char *name) {
    const char **values = bl_arena_alloc(call->arena, call->given_count + 1, sizeof *values);
    const cli_given *first = find_given(call, name);
    for (size_t i = 0, count = 0; first && i < call->given_count; i++)
        if (call->given[i].option == first->option)
            values[count++] = call->given[i].value;
    return values;
}

uint64_t cli_number(const cli_call *call, const char *name, uint64_t fallback) {
    const cli_given *given = find_given(call, name);
    return given ? (uint64_t)given->number : fallback;
}

double cli_seconds(const cli_call *call, const char *name, double fallback) {
    const cli_given *given = find_given(call, name);
    return given ? given->number : fallback;
}

/* `typed` has its dashes but not its value, which may be a secret. */
static bl_status refuse_option(const cli_call *call, const char *typed, bl_error *error) {
    bl_spelling spelling = {.word = &typed[strspn(typed, "-")]};
    for (const cli_option *option = call->command->options; option && option->name; option++)
        bl_spelling_try(&spelling, option->name);
    for (const cli_global *global = cli_globals; global->option.name; global++)
        if (cli_takes(call->command, global))
            bl_spelling_try(&spelling, global->option.name);
    if (spelling.nearest)
        return cli_usage(error, "unknown option %s; did you mean --%s?", typed, spelling.nearest);
    if (!call->command->run)
        return cli_usage(error, "unknown option %s; a command's own options go after its name",
                         typed);
    return cli_usage(error, "%s has no option %s", call->command->name, typed);
}

/* Reads the option at words[*at], and moves on to its value if that is the next word. */
static bl_status read_option(cli_call *call, char **words, size_t *at, bl_error *error) {
    bl_slice rest = bl_str(strcmp(words[*at], "-h") == 0 ? "--help" : words[*at]), head = rest;
    cli_given given = {.value = bl_take_until(&rest, '=', &head) ? rest.data : NULL};
    const char *typed = bl_arena_copy(call->arena, head), *next = words[*at + 1];
    given.option = typed[1] == '-' ? find_option(call->command, &typed[2]) : NULL;
    if (!given.option)
        return refuse_option(call, typed, error);

    if (given.option->type == CLI_FLAG && given.value)
        return cli_usage(error, "%s takes no value", typed);
    if (given.option->type != CLI_FLAG) {
        if (!given.value && next && !bl_slice_starts(bl_str(next), "--"))
            given.value = words[++*at];
        if (!given.value || !given.value[0])
            return cli_usage(error, "%s needs a value: %s %s", typed, typed, given.option->value);
        BL_TRY(cli_value_read(&given, error));
        if (given.option->type != CLI_LIST && cli_flag(call, given.option->name))
            return cli_usage(error, "%s is given twice; keep one", typed);
    }
    call->given[call->given_count++] = given;
    return BL_OK;
}

static bl_status read_command(const cli_program *program, cli_call *call, const char *word,
                              bl_error *error) {
    bl_spelling spelling = {.word = word};
    if (strcmp(word, "help") == 0 || strcmp(word, "version") == 0) {
        call->given[call->given_count++] = (cli_given){.option = find_option(call->command, word)};
        return BL_OK;
    }
    for (const cli_command *const *command = program->commands; *command; command++) {
        if (strcmp((*command)->name, word) == 0) {
            call->command = *command;
            return BL_OK;
        }
        bl_spelling_try(&spelling, (*command)->name);
    }
    call->operands[call->operand_count++] = word;
    if (spelling.nearest)
        return cli_usage(error, "unknown command \"%s\"; did you mean %s?", word, spelling.nearest);
    return cli_usage(error, "unknown command \"%s\"", word);
}

/* A variable is ambient, so one that means nothing to the command is passed over. */
static const char *setting(const cli_call *call, const char *name) {
    const cli_global *global = cli_globals;
    while (strcmp(global->option.name, name) != 0)
        global++;
    const char *value = cli_flag(call, name) ? cli_text(call, name) : getenv(global->variable);
    return cli_takes(call->command, global) && value && value[0] ? value : NULL;
}

static bl_status check_call(const cli_call *call, bl_error *error) {
    const cli_command *command = call->command;
    if (!command->run)
        return cli_usage(error, "name a command");
    for (const cli_global *global = cli_globals; global->option.name; global++)
        if (!cli_takes(command, global) && cli_flag(call, global->option.name) &&
            find_option(command, global->option.name) == &global->option)
            return cli_usage(error, "%s does not use --%s", command->name, global->option.name);
    BL_TRY(cli_operands_check(call, error));
    for (const cli_option *option = command->options; option && option->name; option++)
        if (option->required && !cli_flag(call, option->name))
            return cli_usage(error, "%s needs --%s %s", command->name, option->name, option->value);
    if ((command->globals & CLI_LOG) && !call->log)
        return cli_usage(error, "%s needs a log: pass --log DIR, or set BENCHLOG_LOG",
                         command->name);
    return BL_OK;
}

/* Taken for a path, a key would be quoted in messages and become the name of a file. */
static bl_status refuse_private_keys(const cli_call *call, char **words, bl_error *error) {
    const char *settings[] = {call->log, call->key, call->trust, call->token};
    bool found = false;
    for (size_t i = 0; words[i]; i++)
        found = found || strstr(words[i], BL_PRIVATE_MARK);
    for (size_t i = 0; i < BL_COUNT(settings); i++)
        found = found || (settings[i] && strstr(settings[i], BL_PRIVATE_MARK));
    if (!found)
        return BL_OK;
    return cli_usage(error,
                     "an argument or a BENCHLOG_ variable holds a private key; keep that secret\n"
                     "--key takes the path of its file, and --trust the verifier key");
}

bl_status cli_parse(const cli_program *program, char **words, size_t count, cli_call *call,
                    bl_error *error) {
    bl_status status = BL_OK;
    bl_error later;
    bool options = true;
    call->command = program->self;
    call->operands = bl_arena_alloc(call->arena, count + 1, sizeof *call->operands);
    call->given = bl_arena_alloc(call->arena, count, sizeof *call->given);
    for (size_t at = 0; at < count; at++) {
        bl_error *into = status == BL_OK ? error : &later;
        bl_status read = BL_OK;
        if (options && strcmp(words[at], "--") == 0)
            options = false;
        else if (options && words[at][0] == '-' && words[at][1])
            read = read_option(call, words, &at, into);
        else if (!call->command->run && call->operand_count == 0)
            read = read_command(program, call, words[at], into);
        else
            call->operands[call->operand_count++] = words[at];
        status = status == BL_OK ? read : status;
    }
    call->log = setting(call, "log");
    call->key = setting(call, "key");
    call->trust = setting(call, "trust");
    call->token_file = cli_text(call, "token");
    call->token = call->token_file ? NULL : setting(call, "token");
    call->at = cli_number(call, "at", UINT64_MAX);
    call->json = cli_flag(call, "json");
    BL_TRY(refuse_private_keys(call, words, error));
    return status == BL_OK ? check_call(call, error) : status;
}
