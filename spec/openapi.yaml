openapi: 3.0.3
info:
  title: benchlog
  version: "1"
  description: >
    What `benchlog serve` answers; http.md has the rules that all routes share. Every GET also
    takes HEAD, and every route OPTIONS. Other paths outside /api/ are pages. Only checkpoints,
    and what is proven under them, can be checked: the rest is the server's word. Later versions
    may add members to any object. The examples fit the log of tests/examples/catalog.

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Made by `benchlog token add`.}
  schemas:
    Digest: &digest {type: string, pattern: "^sha256:[0-9a-f]{64}$"}
    Hash: &hash {type: string, format: byte}
    Checkpoint: &checkpoint {type: string, description: A signed note (c2sp.org/tlog-checkpoint).}
    Problem: &problem
      type: object
      required: [code, message]
      properties:
        code: {type: string, description: Stable; for programs.}
        message: {type: string}
    Item: &item
      type: object
      description: A record in a list. The members from `state` on are a run's.
      required: [digest, index, kind, name, title]
      properties:
        digest: *digest
        index: {type: integer}
        kind: {type: string}
        name: {type: string, nullable: true}
        title: {type: string, nullable: true}
        state: {type: string, enum: [active, retracted, superseded]}
        comparisonKey: {type: string, nullable: true}
        rank: {type: integer, nullable: true, description: In this log at the answer's size.}
        of: {type: integer, nullable: true}
        value: {type: number, nullable: true}
        unit: {type: string, nullable: true}
        evidence: {type: string, enum: [reported, reproducible]}
  parameters:
    ref: &ref
      name: ref
      in: path
      required: true
      description: A digest or a prefix of one, @index, a name, an external id or a permalink.
      schema: {type: string}
      example: tern-4096x4096-k2
    at: &at
      name: at
      in: query
      description: Answer as the log was at this size.
      schema: {type: integer}
      example: 28
    metric: &metric
      name: metric
      in: query
      description: What orders serving runs, such as ttft_ms or ttft_ms:p99.
      schema: {type: string}
    proofFormat: &proofFormat
      name: format
      in: query
      description: "`text` gives the file that `benchlog prove` writes."
      schema: {type: string, enum: [json, text], default: json}
      example: json
  responses:
    Error: &error
      description: Never cached. 429 and 503 carry Retry-After.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: *problem
              errors: {type: array, items: *problem, description: Of a refused submission.}

paths:
  /checkpoint:
    get:
      summary: The latest signed head
      responses:
        "200": {description: Never cached., content: {text/plain: {schema: *checkpoint}}}
        default: *error

  /tile/{path}:
    get:
      summary: A tile of hashes or a bundle of entries (c2sp.org/tlog-tiles)
      parameters:
        - name: path
          in: path
          required: true
          description: LEVEL/INDEX or entries/INDEX, then .p/WIDTH if partial. Not escaped.
          schema: {type: string}
          example: 0/000.p/28
      responses:
        "200":
          description: Immutable.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: *error

  /checkpoints/:
    get:
      summary: Leads to the latest page of earlier heads
      responses:
        "302": {description: To /checkpoints/SIZE.}
        default: *error

  /checkpoints/{size}:
    get:
      summary: The heads that were signed before the one of this size
      parameters:
        - {name: size, in: path, required: true, schema: {type: integer}, example: 28}
      responses:
        "200": {description: Immutable., content: {application/jsonl: {schema: {type: string}}}}
        default: *error

  /api/v1/entries:
    post:
      summary: Append records, as `benchlog import` does
      description: All or nothing. A 200 means durable and signed. It is safe to repeat.
      security: [{token: []}]
      parameters:
        - name: strict
          in: query
          description: Refuse unresolved references. Always so, unless the token is a maintainer's.
          schema: {type: boolean}
          example: 1
        - name: keep-going
          in: query
          description: Append the good records even if others are refused.
          schema: {type: boolean}
          example: 0
        - name: dry-run
          in: query
          description: Check everything and append nothing.
          schema: {type: boolean}
          example: 0
        - name: name
          in: query
          description: What to call the input in messages.
          schema: {type: string, default: request}
          example: runs.jsonl
      requestBody:
        required: true
        description: Anything that `import` reads, told by content; 32 MiB after decompression.
        content: {"*/*": {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: Every entry is under the checkpoint.
          content:
            application/json:
              schema:
                type: object
                required: [added, duplicates, rejected, errors, size, root, checkpoint, entries]
                properties:
                  added: {type: integer}
                  duplicates: {type: integer}
                  rejected: {type: integer}
                  errors: {type: array, items: *problem}
                  size: {type: integer}
                  root: *hash
                  checkpoint: *checkpoint
                  entries:
                    type: array
                    items:
                      type: object
                      properties:
                        index: {type: integer, description: A duplicate's is the first.}
                        digest: *digest
                        leaf: *hash
                        kind: {type: string}
                        added: {type: boolean}
        default: *error

  /api/v1/token:
    get:
      summary: What the token allows
      security: [{token: []}]
      responses:
        "200":
          description: Asking does not count against its rate.
          content:
            application/json:
              schema:
                type: object
                required: [name, maintainer, sources, rate]
                properties:
                  name: {type: string}
                  maintainer: {type: boolean}
                  sources: {type: array, items: {type: string}}
                  rate: {type: integer, description: Submissions a minute; 0 for any number.}
        default: *error

  /api/v1/records:
    get:
      summary: Find records, as `benchlog find` does
      parameters:
        - *at
        - {name: kind, in: query, schema: {type: string}, example: BenchmarkRun}
        - {name: text, in: query, schema: {type: string}, example: tern}
        - {name: name, in: query, schema: {type: string}, example: tern}
        - {name: title, in: query, schema: {type: string}, example: tern}
        - {name: hardware, in: query, schema: {type: string}, example: k2}
        - {name: source, in: query, schema: {type: string}, example: lab}
        - {name: operation, in: query, schema: {type: string}, example: softmax}
        - {name: project, in: query, schema: {type: string}, example: tern}
        - {name: state, in: query, schema: {type: string}, example: active}
        - {name: since, in: query, schema: {type: string, format: date}, example: "2026-01-01"}
        - {name: until, in: query, schema: {type: string, format: date}, example: "2026-12-31"}
        - {name: order, in: query, schema: {type: string, enum: [oldest, newest]}, example: oldest}
        - {name: start, in: query, schema: {type: integer}, example: 0, description: A page's `next`.}
        - {name: limit, in: query, schema: {type: integer, default: 25, maximum: 1000}, example: 10}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [size, results, next]
                properties:
                  size: {type: integer}
                  results: {type: array, items: *item}
                  next: {type: integer, nullable: true}
        default: *error

  /api/v1/records/{ref}:
    get:
      summary: One record, as `benchlog show` gives it
      parameters:
        - *ref
        - *at
        - {name: offset, in: query, schema: {type: integer}, example: 0, description: A page's `next`.}
        - {name: limit, in: query, schema: {type: integer, default: 1000, maximum: 1000}, example: 10}
      responses:
        "200":
          description: An item, with its manifest and all that the log knows of it.
          content:
            application/json:
              schema:
                allOf: [*item]
                required: [digest, index, origin, size, permalink, manifest, references,
                           attestations, corrections, relabels, logged]
        default: *error

  /api/v1/records/{ref}/citation:
    get:
      summary: A citation, as `benchlog cite` writes it
      parameters:
        - *ref
        - *at
        - name: format
          in: query
          schema: {type: string, enum: [json, text, markdown, bibtex, csl-json], default: json}
          example: json
      responses:
        "200":
          description: In the format's own media type.
          content:
            application/json:
              schema: {type: object, required: [format, subject, checkpoint, entries]}
            "*/*": {schema: {type: string}}
        default: *error

  /api/v1/records/{ref}/proof:
    get:
      summary: An inclusion proof, as `benchlog prove` gives it
      parameters: [*ref, *at, *proofFormat]
      responses:
        "200":
          description: The proof and the checkpoint are of one snapshot.
          content:
            application/json:
              schema: {type: object, required: [digest, index, size, root, proof, checkpoint]}
            text/plain: {schema: {type: string}}
        default: *error

  /api/v1/records/{ref}/group:
    get:
      summary: The run's comparison group, as `benchlog rank` gives it
      parameters:
        - *ref
        - *at
        - *metric
        - {name: offset, in: query, schema: {type: integer}, example: 0, description: A page's `next`.}
        - {name: limit, in: query, schema: {type: integer, default: 100, maximum: 1000}, example: 10}
      responses:
        "200":
          description: One page, best first.
          content:
            application/json:
              schema:
                type: object
                required: [size, group, count, ranked, run, results, next]
                properties:
                  run: *item
                  results: {type: array, items: *item}
                  next: {type: integer, nullable: true}
        default: *error

  /api/v1/records/{ref}/comparison:
    get:
      summary: Two runs side by side, as `benchlog compare` gives them
      parameters:
        - *ref
        - *at
        - *metric
        - name: with
          in: query
          description: The other run; by default the first of the group.
          schema: {type: string}
          example: heron-4096x4096-k2
      responses:
        "200":
          description: Their ratio, or why they are not comparable.
          content:
            application/json:
              schema: {type: object, required: [size, a, b, comparable, ratio, differences]}
        default: *error

  /api/v1/consistency:
    get:
      summary: A proof that the log extends an earlier size, as `benchlog prove --from` gives it
      parameters:
        - {name: from, in: query, required: true, schema: {type: integer}, example: 5}
        - *at
        - *proofFormat
      responses:
        "200":
          description: The proof and the checkpoint are of one snapshot.
          content:
            application/json:
              schema: {type: object, required: [from, fromRoot, size, root, proof, checkpoint]}
            text/plain: {schema: {type: string}}
        default: *error

  /attest:
    post:
      summary: Where a record's page posts its forms
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {type: object}}}
      responses:
        "303": {description: "Back to the record, once the attestation is signed."}
        default: {description: "The form again, with the reason."}

  /healthz:
    get:
      summary: Whether the log can be read
      responses:
        "200": {description: ok, content: {text/plain: {schema: {type: string}}}}
        default: *error

  /metrics:
    get:
      summary: Metrics in Prometheus's text format
      responses:
        "200": {description: See serving.md., content: {text/plain: {schema: {type: string}}}}
        default: *error
