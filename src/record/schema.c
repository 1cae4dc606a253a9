#include "record/schema.h"

#include "record/signature.h"

/* The tables read {"field", SHAPE}, with REQUIRED after a field that must be there. */
#define REQUIRED .required = true
#define SHAPES(...) ((const bl_shape[]){__VA_ARGS__})
#define FIELDS(fields) .structure = BL_SHAPE_OBJECT, .inner = (fields)
#define OBJECT(...) FIELDS(SHAPES(__VA_ARGS__, {0}))
#define LIST(...) .structure = BL_SHAPE_LIST, .inner = SHAPES({__VA_ARGS__})
#define SET(...) .structure = BL_SHAPE_SET, .inner = SHAPES({__VA_ARGS__})
#define MAP(...) .structure = BL_SHAPE_MAP, .inner = SHAPES({__VA_ARGS__}, {TOKEN})
#define ONE_OF(...) .structure = BL_SHAPE_CHOICE, .choices = ((const char *[]){__VA_ARGS__, NULL})

#define TEXT(units) .format = BL_VALUE_TEXT, .most = (units)
#define TOKEN .format = BL_VALUE_TOKEN
#define SLUG .format = BL_VALUE_SLUG, .most = 100
#define NAME .format = BL_VALUE_NAME, .most = 200
#define URL .format = BL_VALUE_URL, .most = 2000
#define COMMIT .format = BL_VALUE_COMMIT
#define DIGEST .format = BL_VALUE_DIGEST
#define INSTANT .format = BL_VALUE_INSTANT
#define BOOLEAN .format = BL_VALUE_BOOLEAN
#define INTEGER .format = BL_VALUE_INTEGER
#define NATURAL .format = BL_VALUE_NATURAL
#define COUNT .format = BL_VALUE_COUNT
#define NUMBER .format = BL_VALUE_NUMBER
#define NON_NEGATIVE .format = BL_VALUE_NON_NEGATIVE
#define POSITIVE .format = BL_VALUE_POSITIVE
#define RATIO .format = BL_VALUE_RATIO
#define DURATION .format = BL_VALUE_DURATION

static bool says(const cJSON *object, const char *key, const char *text) {
    const char *found = bl_json_text(object, key);
    return found && strcmp(found, text) == 0;
}

static const char *axis_rule(const cJSON *axis) {
    if (says(axis, "role", "constant") && !bl_json_get(axis, "value"))
        return "a constant axis needs a value";
    if (says(axis, "role", "derived") && !bl_json_get(axis, "expression"))
        return "a derived axis needs an expression";
    return NULL;
}

static const char *argument_rule(const cJSON *argument) {
    bool one = !bl_json_get(argument, "tensor") != !bl_json_get(argument, "scalar");
    return one ? NULL : "an argument needs exactly one of tensor and scalar";
}

static const char *latency_rule(const cJSON *latency) {
    bool central = bl_json_get(latency, "median") || bl_json_get(latency, "mean");
    return central ? NULL : "a latency needs a median or a mean";
}

static const char *correction_rule(const cJSON *spec) {
    const char *replacement = bl_json_text(spec, "replacementDigest");
    if (says(spec, "action", "supersede") != (replacement != NULL))
        return "a replacementDigest goes with the action supersede, and with no other";
    if (replacement && says(spec, "subjectDigest", replacement))
        return "a run cannot supersede itself";
    return NULL;
}

static const char *signature_rule(const cJSON *spec) {
    bl_sshsig sshsig;
    return bl_json_text(spec, "sshsig") ? bl_signature_read(spec, &sshsig) : NULL;
}

static const char *signature_name_rule(const cJSON *manifest) {
    const char *text = bl_json_text(manifest, "spec.leaf");
    bl_hash leaf;
    if (!text || !bl_hash_parse_base64(bl_str(text), &leaf) ||
        says(manifest, "metadata.name", bl_signature_name(&leaf).text))
        return NULL;
    return "a Signature's name must be \"signature-\" and the first 16 hex digits of its leaf";
}

// clang-format off
static const bl_shape metadata[] = {
    {"name", NAME, REQUIRED}, {"title", TEXT(200)}, {"description", TEXT(2000)},
    {"labels", MAP(TEXT(200))},
    {"authors", LIST(OBJECT({"name", TEXT(200)}, {"github", TEXT(100)}))},
    {"sourceRefs", LIST(OBJECT({"url", URL, REQUIRED}))},
    {0}};

static const bl_shape artifact[] = {
    {"uri", TEXT(2000), REQUIRED}, {"digest", DIGEST, REQUIRED},
    {0}};

static const bl_shape measurement[] = {
    {"metric", TOKEN, REQUIRED}, {"statistic", TOKEN, REQUIRED}, {"unit", TOKEN, REQUIRED},
    {"value", NUMBER, REQUIRED}, {"sampleCount", COUNT},
    {0}};

/* Kernels. */

static const bl_shape project[] = {
    {"name", TEXT(200), REQUIRED}, {"kind", ONE_OF("library", "individual", "vendor")},
    {"repository", URL}, {"homepage", URL},
    {"host", OBJECT({"kind", ONE_OF("github", "huggingface", "gitlab", "other"), REQUIRED},
                    {"id", TEXT(200), REQUIRED})},
    {"packages", LIST(OBJECT({"ecosystem", TOKEN, REQUIRED}, {"name", TEXT(200), REQUIRED}))},
    {0}};

static const bl_shape axis[] = {
    {"role", ONE_OF("variable", "constant", "derived"), REQUIRED},
    {"type", ONE_OF("integer"), REQUIRED},
    {"value", INTEGER}, {"minimum", INTEGER}, {"maximum", INTEGER},
    {"expression", .format = BL_VALUE_EXPRESSION, .most = 200},
    {0}};

static const bl_shape argument[] = {
    {"name", TOKEN, REQUIRED},
    {"tensor", OBJECT({"shape", LIST(.format = BL_VALUE_DIMENSION), .least = 1, REQUIRED},
                      {"dtype", TOKEN, REQUIRED},
                      {"layout", ONE_OF("row_major", "col_major", "contiguous", "strided")})},
    {"scalar", OBJECT({"dtype", TOKEN, REQUIRED})},
    {0}};

static const bl_shape operation[] = {
    {"family", SLUG, REQUIRED},
    {"axes", MAP(FIELDS(axis), .rule = axis_rule), REQUIRED},
    {"inputs", LIST(FIELDS(argument), .rule = argument_rule), .least = 1, REQUIRED},
    {"outputs", LIST(FIELDS(argument), .rule = argument_rule), .least = 1, REQUIRED},
    {"semantics", OBJECT(
        {"expression", TEXT(2000)},
        {"mutation", ONE_OF("none", "in_place", "destination"), REQUIRED},
        {"determinism", ONE_OF("deterministic", "nondeterministic", "unspecified"), REQUIRED}),
     REQUIRED},
    {"reference", OBJECT({"language", TOKEN, REQUIRED}, {"artifact", FIELDS(artifact)})},
    {0}};

static const bl_shape tensor[] = {
    {"shape", LIST(NATURAL), .least = 1, REQUIRED}, {"dtype", TOKEN, REQUIRED},
    {"strides", LIST(INTEGER)}, {"alignmentBytes", COUNT},
    {"data", OBJECT({"generator", TOKEN, REQUIRED}, {"seed", NATURAL},
                    {"parameters", MAP(NUMBER)}, {"artifact", FIELDS(artifact)})},
    {0}};

static const bl_shape workload_case[] = {
    {"operationSpecDigest", DIGEST, REQUIRED},
    {"axes", MAP(INTEGER), REQUIRED},
    {"tensors", MAP(FIELDS(tensor)), REQUIRED},
    {"scalars", MAP(OBJECT({"dtype", TOKEN, REQUIRED}, {"value", NUMBER, REQUIRED}))},
    {"correctness", OBJECT(
        {"comparator", TOKEN, REQUIRED}, {"requiredMatchedRatio", RATIO},
        {"maxAbsoluteError", NON_NEGATIVE}, {"maxRelativeError", NON_NEGATIVE},
        {"nanPolicy", ONE_OF("reject", "exact_match", "ignore")},
        {"infinityPolicy", ONE_OF("reject", "exact_match", "ignore")}),
     REQUIRED},
    {0}};

static const bl_shape workload_suite[] = {
    {"operationSpecDigest", DIGEST, REQUIRED},
    {"cases", LIST(OBJECT({"externalId", TEXT(200), REQUIRED}, {"axes", MAP(INTEGER), REQUIRED})),
     .least = 1, REQUIRED},
    {"correctness", OBJECT({"comparator", TOKEN, REQUIRED}, {"description", TEXT(500)}), REQUIRED},
    {"aggregation", OBJECT({"metric", TOKEN, REQUIRED}, {"statistic", TOKEN, REQUIRED}), REQUIRED},
    {0}};

static const bl_shape install[] = {
    {"kind", ONE_OF("git", "pip", "package", "container", "source"), REQUIRED},
    {"repository", URL}, {"commit", COMMIT}, {"package", TEXT(200)}, {"version", TEXT(100)},
    {"command", TEXT(1000)},
    {0}};

static const bl_shape implementation[] = {
    {"projectRevision", OBJECT({"repository", URL}, {"commit", COMMIT}, {"version", TEXT(100)},
                               {"treeDigest", DIGEST}), REQUIRED},
    {"operation", OBJECT({"specDigest", DIGEST, REQUIRED}), REQUIRED},
    {"callable", OBJECT({"language", TOKEN, REQUIRED}, {"path", TEXT(500)}, {"symbol", TEXT(200)},
                        {"interface", TOKEN}), REQUIRED},
    {"support", OBJECT({"hardwareArchitectures", SET(TOKEN), REQUIRED},
                       {"dtypes", SET(TOKEN), REQUIRED}, {"productsTested", SET(TEXT(100))},
                       {"axes", SET(TEXT(200))}, {"layouts", SET(TEXT(50))}), REQUIRED},
    {"source", OBJECT({"contentDigest", DIGEST, REQUIRED}, {"fileName", TEXT(200)},
                      {"sizeBytes", COUNT})},
    {"buildVariants", LIST(OBJECT({"name", NAME, REQUIRED}, {"install", FIELDS(install), REQUIRED},
                                  {"requirements", MAP(TEXT(200))}))},
    {"licensing", OBJECT({"declared", TEXT(200)}, {"concluded", TEXT(200)},
                         {"evidence", OBJECT({"path", TEXT(500), REQUIRED}, {"digest", DIGEST})}),
     REQUIRED},
    {0}};

static const bl_shape protocol[] = {
    {"harness", OBJECT({"name", TEXT(200), REQUIRED}, {"version", TEXT(100)}, {"repository", URL},
                       {"commit", COMMIT}), REQUIRED},
    {"measurement", OBJECT(
        {"timer", TOKEN, REQUIRED}, {"primaryStatistic", TOKEN, REQUIRED},
        {"synchronization", TOKEN}, {"compileIncluded", BOOLEAN}, {"setupIncluded", BOOLEAN},
        {"warmupIterations", NATURAL}, {"warmupDuration", DURATION}, {"measuredIterations", COUNT},
        {"samples", COUNT}, {"inputRegeneration", TOKEN}, {"outlierPolicy", TEXT(500)}),
     REQUIRED},
    {"correctness", OBJECT({"reference", TEXT(500), REQUIRED}, {"comparator", TOKEN, REQUIRED})},
    {"devicePolicy", OBJECT({"clocksLocked", BOOLEAN}, {"powerLimitWatts", POSITIVE},
                            {"persistenceMode", BOOLEAN})},
    {"comparability", OBJECT({"family", TOKEN, REQUIRED}, {"notes", TEXT(1000)})},
    {0}};

static const bl_shape environment[] = {
    {"hardware", OBJECT({"vendor", TOKEN, REQUIRED}, {"product", TEXT(200), REQUIRED},
                        {"architecture", TOKEN, REQUIRED}, {"formFactor", TEXT(100)},
                        {"memoryBytes", COUNT}, {"count", COUNT}, {"interconnect", TEXT(200)}),
     REQUIRED},
    {"software", OBJECT(
        {"operatingSystem", TEXT(200)}, {"kernel", TEXT(200)}, {"driver", TEXT(100)},
        {"cudaToolkit", TEXT(100)}, {"compiler", TEXT(200)}, {"libraries", MAP(TEXT(100))},
        {"framework", OBJECT({"name", TOKEN, REQUIRED}, {"version", TEXT(100), REQUIRED})}),
     REQUIRED},
    {"settings", OBJECT(
        {"clocksLocked", BOOLEAN}, {"powerLimitWatts", POSITIVE}, {"persistenceMode", BOOLEAN},
        {"eccEnabled", BOOLEAN},
        {"environmentVariables", .structure = BL_SHAPE_MAP,
         .inner = SHAPES({TEXT(500)}, {TEXT(200)})})},
    {"imageDigest", DIGEST},
    {0}};

static const bl_shape latency[] = {
    {"median", DURATION}, {"mean", DURATION}, {"p05", DURATION}, {"p95", DURATION},
    {"minimum", DURATION}, {"maximum", DURATION}, {"mad", DURATION},
    {"confidence95", LIST(DURATION), .least = 2, .most = 2},
    {0}};

static const bl_shape run[] = {
    {"implementationDigest", DIGEST, REQUIRED}, {"workloadDigest", DIGEST, REQUIRED},
    {"protocolDigest", DIGEST, REQUIRED}, {"environmentDigest", DIGEST, REQUIRED},
    {"observedAt", INSTANT, REQUIRED},
    {"status", ONE_OF("passed", "incorrect_shape", "incorrect_dtype", "incorrect_numerical",
                      "compile_error", "runtime_error", "timeout", "resource_exceeded",
                      "invalid_reference", "policy_violation", "suspected_reward_hack",
                      "incomplete_evidence", "revoked"), REQUIRED},
    {"correctness", OBJECT({"comparator", TOKEN, REQUIRED}, {"maximumAbsoluteError", NON_NEGATIVE},
                           {"maximumRelativeError", NON_NEGATIVE}, {"matchedRatio", RATIO})},
    {"timing", OBJECT({"primaryStatistic", TOKEN, REQUIRED},
                      {"latencyNs", FIELDS(latency), .rule = latency_rule, REQUIRED},
                      {"samples", COUNT}, {"rawSamples", FIELDS(artifact)})},
    {"measurements", LIST(FIELDS(measurement))},
    {"sourceNative", OBJECT({"source", SLUG, REQUIRED}, {"benchmark", TEXT(200)},
                            {"externalId", TEXT(500)}, {"metrics", MAP(NUMBER)})},
    {"evidence", OBJECT(
        {"logs", FIELDS(artifact)}, {"rawSamples", FIELDS(artifact)},
        {"harness", OBJECT({"repository", URL, REQUIRED}, {"commit", COMMIT, REQUIRED})})},
    {0}};

/* Serving. */

static const bl_shape model[] = {
    {"model", TEXT(200), REQUIRED},
    {"repository", OBJECT({"host", ONE_OF("huggingface", "github", "other"), REQUIRED},
                          {"id", TEXT(200), REQUIRED}, {"revision", TEXT(100)})},
    {"tokenizer", OBJECT({"name", TEXT(200)}, {"revision", TEXT(100)}, {"digest", DIGEST})},
    {"architecture", TEXT(100)}, {"parameterCount", COUNT}, {"contextLength", COUNT},
    {"modality", TOKEN}, {"license", TEXT(200)},
    {0}};

static const bl_shape serving_stack[] = {
    {"project", OBJECT({"name", TEXT(200), REQUIRED}, {"repository", URL}), REQUIRED},
    {"revision", OBJECT({"version", TEXT(120)}, {"commit", COMMIT}, {"containerDigest", DIGEST}),
     REQUIRED},
    {"backends", LIST(TOKEN), .most = 8}, {"apiProtocol", TOKEN}, {"license", TEXT(200)},
    {0}};

static const bl_shape serving_configuration[] = {
    {"stackDigest", DIGEST, REQUIRED}, {"dtype", TOKEN}, {"quantization", TOKEN},
    {"parallelism", OBJECT({"tensor", COUNT}, {"pipeline", COUNT}, {"data", COUNT},
                           {"expert", COUNT}, {"context", COUNT})},
    {"attentionBackend", TOKEN},
    {"kvCache", OBJECT({"dtype", TOKEN}, {"capacityTokens", COUNT})},
    {"limits", OBJECT({"maxSequenceLength", COUNT}, {"maxBatchSize", COUNT},
                      {"maxNumTokens", COUNT})},
    {"speculative", OBJECT({"method", TOKEN, REQUIRED}, {"draftModel", TEXT(200)})},
    {"options", MAP(TEXT(500))},
    {0}};

static const bl_shape lengths[] = {
    {"distribution", TOKEN, REQUIRED}, {"mean", POSITIVE}, {"maximum", COUNT},
    {"artifactDigest", DIGEST},
    {0}};

static const bl_shape serving_workload[] = {
    {"dataset", OBJECT({"name", TEXT(200), REQUIRED}, {"digest", DIGEST})},
    {"tokens", OBJECT({"prompt", FIELDS(lengths)}, {"output", FIELDS(lengths)})},
    {"streaming", BOOLEAN, REQUIRED},
    {"loadGeneration", ONE_OF("open_loop", "closed_loop", "offline"), REQUIRED},
    {"arrival", TOKEN}, {"requestRatePerSecond", POSITIVE},
    {"slo", LIST(OBJECT({"metric", TOKEN, REQUIRED}, {"statistic", TOKEN, REQUIRED},
                        {"operator", ONE_OF("<=", "<"), REQUIRED}, {"value", POSITIVE, REQUIRED},
                        {"unit", TOKEN, REQUIRED})), .most = 8},
    {"sampling", OBJECT({"temperature", NUMBER}, {"seeded", BOOLEAN})},
    {"durationSeconds", COUNT}, {"requestCount", COUNT},
    {0}};

static const bl_shape serving_run[] = {
    {"modelDigest", DIGEST, REQUIRED}, {"configurationDigest", DIGEST, REQUIRED},
    {"workloadDigest", DIGEST, REQUIRED}, {"observedAt", INSTANT, REQUIRED},
    {"topology", OBJECT({"acceleratorVendor", TOKEN}, {"acceleratorModel", TEXT(200), REQUIRED},
                        {"acceleratorsPerNode", COUNT, REQUIRED}, {"nodeCount", COUNT, REQUIRED},
                        {"interconnect", TEXT(200)}), REQUIRED},
    {"harness", OBJECT({"name", TOKEN, REQUIRED}, {"version", TEXT(100), REQUIRED}), REQUIRED},
    {"placement", TOKEN}, {"qualityPolicy", TOKEN, REQUIRED},
    {"status", ONE_OF("valid", "invalid", "incomplete_evidence"), REQUIRED},
    {"measurements", LIST(FIELDS(measurement)), .least = 1, .most = 64, REQUIRED},
    {"sourceNative", OBJECT(
        {"source", SLUG, REQUIRED}, {"benchmark", TEXT(200), REQUIRED},
        {"scenario", TOKEN, REQUIRED}, {"division", TOKEN, REQUIRED},
        {"category", TOKEN, REQUIRED}, {"externalId", TEXT(500), REQUIRED},
        {"metrics", MAP(.format = BL_VALUE_NUMBER_OR_TEXT, .most = 500)})},
    {"caveats", LIST(TEXT(500)), .most = 16},
    {0}};

/* The log's own. */

static const bl_shape attestation[] = {
    {"subjectDigest", DIGEST, REQUIRED},
    {"type", ONE_OF("reproduced", "could_not_reproduce", "environment_note", "regression_observed",
                    "issue"), REQUIRED},
    {"author", TEXT(200), .least = 1, REQUIRED}, {"attestedAt", INSTANT, REQUIRED},
    {"note", TEXT(2000), .least = 1, REQUIRED},
    {"evidenceUrl", URL}, {"observedLatencyNs", DURATION}, {"environment", TEXT(200)},
    {0}};

static const bl_shape correction[] = {
    {"subjectDigest", DIGEST, REQUIRED}, {"action", ONE_OF("retract", "supersede"), REQUIRED},
    {"replacementDigest", DIGEST}, {"reason", TEXT(2000)}, {"actor", TEXT(200)},
    {"correctedAt", INSTANT},
    {0}};

static const bl_shape standings[] = {
    {"policy", NAME, REQUIRED}, {"size", NATURAL, REQUIRED}, {"count", NATURAL, REQUIRED},
    {"root", .format = BL_VALUE_ROOT, REQUIRED},
    {0}};

/* Anyone may log one against any leaf, so its size is fixed, and its name finds it. */
static const bl_shape name_alone[] = {{"name", NAME, REQUIRED}, {0}};

static const bl_shape signature[] = {
    {"leaf", .format = BL_VALUE_ROOT, REQUIRED}, {"sshsig", TEXT(0), REQUIRED},
    {0}};

#define ENVELOPE(labels, ...) OBJECT(                                                              \
    {"apiVersion", TEXT(0), REQUIRED}, {"kind", TEXT(0), REQUIRED},                                \
    {"metadata", FIELDS(labels), REQUIRED}, {"spec", __VA_ARGS__, REQUIRED})
#define MANIFEST(...) {ENVELOPE(metadata, __VA_ARGS__)}

#define KERNELINDEX "kernelindex.dev/v1alpha1"
#define BENCHLOG "benchlog/v1"

const bl_kind_definition bl_kinds[BL_KIND_COUNT] = {
    [BL_KIND_UNKNOWN] = {.name = "unknown", .api_version = KERNELINDEX},
    [BL_KIND_PROJECT] = {
        .name = "SoftwareProject", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(project))},
    [BL_KIND_OPERATION] = {
        .name = "OperationSpec", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(operation))},
    [BL_KIND_WORKLOAD_CASE] = {
        .name = "WorkloadCase", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(workload_case)),
        .references = {{.path = "operationSpecDigest", .role = BL_ROLE_OPERATION}}},
    [BL_KIND_WORKLOAD_SUITE] = {
        .name = "WorkloadSuite", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(workload_suite)),
        .references = {{.path = "operationSpecDigest", .role = BL_ROLE_OPERATION}}},
    [BL_KIND_IMPLEMENTATION] = {
        .name = "ImplementationRevision", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(implementation)),
        .references = {{.path = "operation.specDigest", .role = BL_ROLE_OPERATION}}},
    [BL_KIND_PROTOCOL] = {
        .name = "BenchmarkProtocol", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(protocol))},
    [BL_KIND_ENVIRONMENT] = {
        .name = "ExecutionEnvironment", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(environment))},
    [BL_KIND_RUN] = {
        .name = "BenchmarkRun", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(run)),
        .references = {{.path = "protocolDigest", .role = BL_ROLE_PROTOCOL},
                       {.path = "environmentDigest", .role = BL_ROLE_ENVIRONMENT},
                       {.path = "implementationDigest", .role = BL_ROLE_IMPLEMENTATION},
                       {.path = "workloadDigest", .role = BL_ROLE_WORKLOAD}}},
    [BL_KIND_MODEL] = {
        .name = "ModelRevision", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(model))},
    [BL_KIND_SERVING_STACK] = {
        .name = "ServingStackRevision", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(serving_stack))},
    [BL_KIND_SERVING_CONFIGURATION] = {
        .name = "ServingConfiguration", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(serving_configuration)),
        .references = {{.path = "stackDigest", .role = BL_ROLE_STACK}}},
    [BL_KIND_SERVING_WORKLOAD] = {
        .name = "ServingWorkload", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(serving_workload))},
    [BL_KIND_SERVING_RUN] = {
        .name = "ServingRun", .api_version = KERNELINDEX,
        .schema = MANIFEST(FIELDS(serving_run)),
        .references = {{.path = "modelDigest", .role = BL_ROLE_MODEL},
                       {.path = "configurationDigest", .role = BL_ROLE_CONFIGURATION},
                       {.path = "workloadDigest", .role = BL_ROLE_SERVING_WORKLOAD}}},
    [BL_KIND_ATTESTATION] = {
        .name = "Attestation", .api_version = BENCHLOG,
        .schema = MANIFEST(FIELDS(attestation)),
        .references = {{.path = "subjectDigest", .role = BL_ROLE_SUBJECT}}},
    [BL_KIND_CORRECTION] = {
        .name = "Correction", .api_version = BENCHLOG,
        .schema = MANIFEST(FIELDS(correction), .rule = correction_rule),
        .references = {{.path = "subjectDigest", .role = BL_ROLE_SUBJECT},
                       {.path = "replacementDigest", .role = BL_ROLE_REPLACEMENT}}},
    [BL_KIND_STANDINGS] = {
        .name = "Standings", .api_version = BENCHLOG,
        .schema = MANIFEST(FIELDS(standings))},
    [BL_KIND_SIGNATURE] = {
        .name = "Signature", .api_version = BENCHLOG,
        .schema = {ENVELOPE(name_alone, FIELDS(signature), .rule = signature_rule),
                   .rule = signature_name_rule}},
};
// clang-format on
