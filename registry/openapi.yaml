openapi: 3.0.3
info:
  title: acervo
  version: "1"
  description: |
    The API that acervo's commands use. Reading a public release needs no token. A candidate, and anything of a private collection,
    is read through the same routes with a token that covers its collection, and without one is not found.
    An operation's `x-scope` names the scope that its token needs: `read`, `propose`, `publish` or `admin`, each of which includes those before it.
    A token that is limited to collections is refused on other collections, and on operations that concern them all.
    Errors are RFC 9457 problem documents. Every GET also answers HEAD. A JSON body may have up to 32 MiB.

paths:
  /healthz:
    get:
      summary: Whether the process serves
      responses: &plain
        "200": {description: Fine, content: {text/plain: {}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      summary: Whether the database answers too
      responses: *plain
  /metrics:
    get:
      summary: Metrics in Prometheus's format
      responses: *plain
  /openapi.yaml:
    get:
      summary: This document
      responses:
        "200": {description: The document, content: {application/yaml: {}}}

  /files/{collection}/{path}:
    parameters:
      - &collection {$ref: "#/components/parameters/collection"}
      - &path {$ref: "#/components/parameters/path"}
    get:
      summary: Download RELEASE/PATH, index.json, index.json.minisig or, with a token, candidates.json
      description: |
        Ranges and conditional requests work. The ETag is the SHA-256, which Repr-Digest also gives.
        A file is cached for ever, unless it is named through an alias. Withdrawn bytes answer 410.
      responses:
        "200": {description: The file, content: {"*/*": {}}}
        "206": {description: A range of it, content: {"*/*": {}}}
        "302": {description: "Where the file is for the next hour, when the store is on S3"}
        "304": {description: Unchanged}
        default: *problem

  /api/models/acervo/{collection}: &hubRepo
    parameters: [*collection]
    get:
      summary: For Hugging Face's clients, the latest release as a repo
      description: The Hub's routes answer in the Hub's own JSON, errors included. A revision is a release, an alias, main or a commit id.
      responses: &hub
        "200": {description: As the Hub answers, content: {application/json: {}}}
        default: &hubError {description: "An error, whose kind X-Error-Code names", content: {application/json: {}}}
  /api/models/acervo/{collection}/revision/{path}: &hubRevision
    parameters: [*collection, *path]
    get: {summary: The repo at a revision, responses: *hub}
  /api/models/acervo/{collection}/tree/{path}: &hubTree
    parameters: [*collection, *path]
    get:
      summary: List REVISION or REVISION/FOLDER
      parameters: [{name: recursive, in: query, schema: {type: string}}, {name: expand, in: query, schema: {type: string}}]
      responses: *hub
  /api/models/acervo/{collection}/refs: &hubRefs
    parameters: [*collection]
    get: {summary: The releases as tags and the aliases as branches, responses: *hub}
  /api/models/acervo/{collection}/commits/{path}: &hubCommits
    parameters: [*collection, *path]
    get: {summary: "A revision's release and those before it, as commits", responses: *hub}
  /api/models/acervo/{collection}/auth-check: &hubMayRead
    parameters: [*collection]
    get: {summary: Whether the repo may be read, responses: *hub}
  /api/models/acervo/{collection}/auth-check/write: &hubMayWrite
    parameters: [*collection]
    get: {summary: "Whether the repo may be written to, which it never may", responses: {default: *hubError}}
  /api/models/acervo/{collection}/paths-info/{revision}: &hubPaths
    parameters: [*collection, &revision {name: revision, in: path, required: true, schema: {type: string}}]
    post:
      summary: Describe those of up to 2,000 paths that exist
      requestBody: {content: {application/json: {}, application/x-www-form-urlencoded: {}}}
      responses: *hub
  /acervo/{collection}/resolve/{revision}/{path}: &hubResolve
    parameters: [*collection, *revision, *path]
    get:
      summary: Download a file as /files does, with its commit id in X-Repo-Commit
      responses:
        "200": {description: The file, content: {"*/*": {}}}
        "206": {description: A range of it, content: {"*/*": {}}}
        default: *hubError
  # The same routes for the dataset repo, which also has the file .huggingface.yaml if the release has tables.
  /api/datasets/acervo/{collection}: *hubRepo
  /api/datasets/acervo/{collection}/revision/{path}: *hubRevision
  /api/datasets/acervo/{collection}/tree/{path}: *hubTree
  /api/datasets/acervo/{collection}/refs: *hubRefs
  /api/datasets/acervo/{collection}/commits/{path}: *hubCommits
  /api/datasets/acervo/{collection}/auth-check: *hubMayRead
  /api/datasets/acervo/{collection}/auth-check/write: *hubMayWrite
  /api/datasets/acervo/{collection}/paths-info/{revision}: *hubPaths
  /datasets/acervo/{collection}/resolve/{revision}/{path}: *hubResolve

  /api/v1/collections:
    get:
      summary: List the collections
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [name, title, cells, built_in]
                  properties: {name: &string {type: string}, title: *string, cells: &integer {type: integer, format: int64}, built_in: &boolean {type: boolean}, private: *boolean}
  /api/v1/collections/{collection}:
    parameters: [*collection]
    get:
      summary: The definition under which new releases are made
      responses:
        "200": {description: The definition, content: &definition {application/json: {schema: {$ref: "#/components/schemas/Collection"}}}}
        default: *problem
    put:
      summary: Register a definition, or replace it
      x-scope: admin
      security: &token [{token: []}]
      requestBody: {required: true, content: *definition}
      responses: &done
        "204": {description: Done}
        default: *problem
    delete:
      summary: Remove an added collection that has no release or candidate
      x-scope: admin
      security: *token
      responses: *done
  /api/v1/collections/{collection}/releases:
    parameters: [*collection]
    get:
      summary: List the releases
      responses:
        "200": {description: Oldest first, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/ReleaseEntry"}}}}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}:
    parameters: [*collection, &release {$ref: "#/components/parameters/release"}]
    get:
      summary: A release, with its manifest
      parameters: [{name: manifest, in: query, description: false leaves the manifest out, schema: {type: boolean, default: true}}]
      responses: &theRelease
        "200": {description: The release, content: {application/json: {schema: {$ref: "#/components/schemas/Release"}}}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/inspections/{path}:
    parameters: [*collection, *release, *path]
    get:
      summary: What the checks found in one artifact
      description: The sketch lets a client check a new file against this one without downloading it. Its shape follows the key.
      responses:
        "200":
          description: The inspection
          content:
            application/json:
              schema: &inspection
                type: object
                additionalProperties: false
                required: [key, size, sha256, facts]
                properties:
                  key: *string
                  size: *integer
                  sha256: &digest {$ref: "#/components/schemas/Digest"}
                  facts: {$ref: "#/components/schemas/Facts"}
                  findings: &findings {type: array, items: {$ref: "#/components/schemas/Finding"}}
                  sketch: {}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/compare/{what}:
    parameters: [*collection, *release]
    get:
      summary: A comparison of the release's regions
      description: The first request starts the work. docs/reference/comparing.md gives each result's fields.
      parameters:
        - {name: what, in: path, required: true, schema: {type: string, enum: [lexical, semantic, words, word, spellings, cloud]}}
        - {name: region, in: query, description: For words and cloud, schema: *string}
        - {name: q, in: query, description: The word to look up, schema: *string}
        - {name: dim, in: query, description: Of the word vectors; by default the widest, schema: *integer}
        - {name: format, in: query, schema: {type: string, enum: [json, csv, svg]}}
        - {name: picture, in: query, description: For lexical and semantic, schema: {type: string, enum: [heatmap, projection, map]}}
        - {name: layout, in: query, description: Of a picture for a phone, schema: {type: string, enum: [narrow]}}
        - {name: lang, in: query, description: Of a picture, schema: {type: string, enum: [en, es]}}
      responses:
        "200": {description: The result, content: {application/json: {schema: {type: object}}, text/csv: {}, image/svg+xml: {}}}
        "202":
          description: It is being computed; ask again after Retry-After
          content: {application/json: {schema: {type: object, required: [detail], properties: {detail: *string}}}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/cards/{path}:
    parameters: [*collection, *release, *path]
    get:
      summary: An artifact's own card or, for a model with none, a generated one
      responses:
        "200": {description: Markdown with front matter, content: {text/markdown: {schema: *string}}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/vectors/{path}:
    parameters: [*collection, *release, *path]
    post:
      summary: The vectors that a fastText .bin gives to some words, whether or not it knows them
      description: >
        Up to 100,000 different words, in 4 MiB of UTF-8, with white space between them. Each is answered once,
        in the order in which it first appears. No signature covers the reply.
      parameters:
        - {name: top, in: query, description: "In place of a body, so many of the most frequent words", schema: {type: integer, minimum: 1, maximum: 100000}}
        - {name: skip, in: query, description: "With top, how many to leave out first", schema: {type: integer, minimum: 0}}
      requestBody:
        content:
          "*/*": {}
          text/plain: {schema: *string}
          multipart/form-data: {schema: {type: object, required: [words], properties: {words: *string}}}
      responses:
        "200":
          description: A .vec, with fastText's own digits
          headers:
            Acervo-Unknown-Words: {description: How many of the words the dictionary lacks, schema: {type: integer}}
          content: {text/plain: {schema: *string}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/page:
    parameters: [*collection, *release]
    get:
      summary: What a page or a citation may say of a release
      responses:
        "200":
          description: The release, with its collection's index and its public links
          content:
            application/json:
              schema:
                type: object
                required: [manifest, index, base]
                properties:
                  manifest: {type: object}
                  index: {type: object}
                  today: {type: object, description: The collection's current definition}
                  base: {type: string, description: The daemon's public URL}
                  changes: {type: string, description: Counts of the files that differ from its parent's}
                  links: {type: object, nullable: true, description: "By path, for the files that a public mirror holds", additionalProperties: *string}
                  mirrors: {type: object, description: The table of the mirrors block}
                  verdicts: {type: object, description: The table of the reproducibility block}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/yank:
    parameters: [*collection, *release]
    put:
      summary: Yank a release
      x-scope: publish
      security: *token
      requestBody: &reason {required: true, content: {application/json: {schema: {type: object, properties: {reason: *string}}}}}
      responses: *done
    delete:
      summary: Take a yank back
      x-scope: publish
      security: *token
      responses: *done
  /api/v1/collections/{collection}/releases/{release}/doi:
    parameters: [*collection, *release]
    put:
      summary: Record a release's DOI in the signed index, or with an empty one take it out
      x-scope: publish
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {doi: *string}}}}}
      responses: *done
  /api/v1/collections/{collection}/releases/{release}/deposit:
    parameters: [*collection, *release]
    put:
      summary: Note the record that was opened for a public release at a service that gives DOIs
      x-scope: publish
      security: *token
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [service, record], properties: {service: *string, record: *string, replaces: *string}}}}
      responses:
        "200":
          description: The release's record there. One that was noted before stays, unless `replaces` names it.
          content: {application/json: {schema: &deposit {type: object, properties: {release: *string, service: *string, record: *string}}}}
        default: *problem
  /api/v1/collections/{collection}/deposits:
    parameters: [*collection]
    get:
      summary: List the records that were noted, newest release first
      x-scope: publish
      security: *token
      responses:
        "200":
          description: The records
          content: {application/json: {schema: {type: array, items: *deposit}}}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/verdicts:
    parameters: [*collection, *release]
    get:
      summary: Each region's latest verdict from `acervo reproduce --record`
      description: An inconclusive verdict displaces no other. The daemon sees no tweets, so a verdict is the word of whoever recorded it.
      responses:
        "200": {description: The verdicts, content: {application/json: {schema: &verdicts {type: array, items: {$ref: "#/components/schemas/Verdict"}}}}}
        default: *problem
    post:
      summary: Attach counts and verdicts to a release
      x-scope: publish
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, additionalProperties: false, required: [regions], properties: {regions: *verdicts}}}}}
      responses: *done
  /api/v1/collections/{collection}/aliases/{alias}:
    parameters: [*collection, {name: alias, in: path, required: true, schema: *string}]
    put:
      summary: Point an alias at a release
      x-scope: publish
      security: *token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [release]
              properties:
                release: *string
                drop: {type: array, items: *string, description: Patterns for the files that latest may lose}
                waivers: {type: array, items: {$ref: "#/components/schemas/Waiver"}, description: For errors of the gate against latest}
      responses: *done
    delete:
      summary: Remove an alias
      x-scope: publish
      security: *token
      responses: *done

  /api/v1/collections/{collection}/drafts:
    parameters: [*collection]
    post:
      summary: Start a release, and learn which files to send
      description: To resume, post the same request again. The reply gives the offset at which each upload continues.
      x-scope: propose
      security: *token
      parameters: [{name: dry_run, in: query, schema: *boolean}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [release, files]
              properties:
                release: *string
                files:
                  type: array
                  items: {type: object, required: [path, size, sha256], properties: {path: *string, size: *integer, sha256: *digest, origin: *string}}
                from: *string
                drop: &strings {type: array, items: *string}
                allow_missing: *boolean
                no_latest: *boolean
                notes: {type: string, description: "Plain text, of up to 64 KiB"}
                candidate: {type: boolean, description: "Keep it for review. Without this, the draft needs the scope publish."}
                latest:
                  type: string
                  description: The release that the caller saw as latest, or "" for none. By default, the one that is latest now. Publishing answers 409 if it has moved.
                waivers: &waivers {type: array, items: {$ref: "#/components/schemas/Waiver"}}
      responses: &theDraft
        "200":
          description: The draft. It has no id in a dry run, or if the same release exists and is whole. If the store has lost some of that release, those files are needed, and publishing the draft ends the mending.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [exists, needed]
                properties:
                  id: *string
                  exists: *boolean
                  warnings: {type: array, items: *string}
                  needed:
                    type: array
                    items: {type: object, required: [path, size, sha256, offset], properties: {path: *string, size: *integer, sha256: *digest, offset: *integer}}
        default: *problem
  /api/v1/collections/{collection}/candidates/{release}:
    parameters: [*collection, {$ref: "#/components/parameters/release"}]
    delete:
      summary: Discard a candidate, which frees its name and leaves its bytes to gc
      x-scope: publish
      security: *token
      responses: {"204": {description: Done}, default: *problem}
  /api/v1/collections/{collection}/candidates/{release}/approval:
    parameters: [*collection, {$ref: "#/components/parameters/release"}]
    post:
      summary: Publish a candidate, if it passes the gate against latest
      x-scope: publish
      security: *token
      parameters: [{name: manifest, in: query, schema: *boolean}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {drop: {type: array, items: *string}, waivers: {type: array, items: {$ref: "#/components/schemas/Waiver"}}}}
      responses:
        "200": {description: The release, content: {application/json: {schema: {$ref: "#/components/schemas/Release"}}}}
        default: *problem
  /api/v1/collections/{collection}/exposure:
    parameters: [*collection]
    get:
      summary: What making a private collection public would show, and where
      x-scope: admin
      security: *token
      responses:
        "200":
          description: Its releases as the index lists them, and the daemon, mirrors and git repositories that would show them
          content:
            application/json:
              schema: {type: object, required: [releases, places], properties: {releases: {type: array, items: {type: object}}, places: {type: array, items: *string}}}
        default: *problem
  /api/v1/collections/{collection}/public:
    parameters: [*collection]
    post:
      summary: Make a private collection public, for good
      x-scope: admin
      security: *token
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [releases], properties: {releases: {type: array, items: *string, description: "The names of all its releases. If one is left out, it answers 409."}}}
      responses: {"204": {description: Done}, default: *problem}
  /api/v1/collections/{collection}/restore/drafts:
    parameters: [*collection]
    post:
      summary: Start to restore one release from a mirror's signed files, and learn which artifacts to send
      x-scope: admin
      security: *token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [index, signature, release, files]
              properties:
                index: &base64 {type: string, format: byte}
                signature: *base64
                release: *string
                files: {type: object, description: The four that acervo adds to a release, additionalProperties: *base64}
      responses: *theDraft
  /api/v1/collections/{collection}/restore:
    parameters: [*collection]
    post:
      summary: Make the releases, aliases, yanks and withdrawals of a mirror's index appear, all at once
      x-scope: admin
      security: *token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [index, signature, drafts]
              properties:
                index: *base64
                signature: *base64
                drafts: {type: array, description: "One for each release, in the index's order; empty for one that the daemon has", items: *string}
      responses:
        "200":
          description: The new index's number and key, and whether those who pinned the mirror's key will accept it
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [already, sequence, key, pins_hold], properties: {already: *boolean, sequence: *integer, key: *string, pins_hold: *boolean, forbidden: {type: array, description: Restored files that could not be published today, items: {type: object, properties: {release: *string, finding: {$ref: "#/components/schemas/Finding"}}}}}}
        default: *problem
  /api/v1/drafts/{draft}/files/{path}:
    parameters: [&draft {name: draft, in: path, required: true, schema: *string}, *path]
    put:
      summary: Send one of a draft's files, from an offset to its end
      x-scope: propose
      security: *token
      parameters: [{name: offset, in: query, schema: *integer}]
      requestBody: {content: {application/octet-stream: {}, application/vnd.acervo.packed.v2: {}}}
      responses: *done
  /api/v1/drafts/{draft}/bundle:
    parameters: [*draft]
    put:
      summary: Send many of a draft's small files at once
      description: The body is a tar archive of up to 1,000 whole files and 8 MiB, under their paths in the draft.
      x-scope: propose
      security: *token
      requestBody: {content: {application/octet-stream: {}, application/vnd.acervo.packed.v2: {}}}
      responses: *done
  /api/v1/collections/{collection}/releases/{release}/inspections:
    parameters: [*collection, *release]
    post:
      summary: What the checks found in up to 250 artifacts, for a release that is made from this one
      x-scope: read
      security: *token
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [paths], properties: {paths: {type: array, items: *string}}}
      responses:
        "200":
          description: The inspections, in the order of the paths
          content: {application/json: {schema: {type: array, items: *inspection}}}
        default: *problem
  /api/v1/probe:
    put:
      summary: Send up to 16 MiB that are dropped, to measure whether uploads are worth packing
      x-scope: propose
      security: *token
      requestBody: {content: {application/octet-stream: {}}}
      responses: *done
  /api/v1/drafts/{draft}/publish:
    parameters: [*draft]
    post:
      summary: Check a draft and publish it
      description: Errors that no waiver covers come back as the problem's findings.
      x-scope: propose
      security: *token
      responses: *theRelease

  /api/v1/blobs/{sha256}/holders:
    parameters: [&sha256 {name: sha256, in: path, required: true, schema: *digest}]
    get:
      summary: Every file of every release that has these bytes
      x-scope: admin
      security: *token
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema: &holders
                type: array
                items: {type: object, required: [collection, release, path], properties: {collection: *string, release: *string, path: *string}}
        default: *problem
  /api/v1/blobs/{sha256}/withdrawal:
    parameters: [*sha256]
    put:
      summary: Withdraw these bytes from every release, for good
      x-scope: admin
      security: *token
      requestBody: *reason
      responses: *done
  /api/v1/blobs/{sha256}/erasure:
    parameters: [*sha256]
    post:
      summary: Wait for the mirrors to erase withdrawn bytes, and say what is left of them
      x-scope: admin
      security: *token
      responses:
        "200":
          description: Lines of Update. The result is an array of Erasure.
          content: &updates {application/x-ndjson: {}}
        default: *problem
  /api/v1/holders:
    post:
      summary: The holders of the bytes of many files
      x-scope: admin
      security: *token
      requestBody: &manyBlobs
        required: true
        content: {application/json: {schema: {type: object, required: [sha256], properties: {sha256: &manyDigests {type: array, items: *digest}}}}}
      responses:
        "200":
          description: By digest, without those that no file has
          content: {application/json: {schema: {type: object, additionalProperties: *holders}}}
        default: *problem
  /api/v1/withdrawals:
    post:
      summary: Withdraw the bytes of many files in one change, all or none
      x-scope: admin
      security: *token
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [sha256, reason], properties: {sha256: *manyDigests, reason: *string}}}}
      responses: *done
  /api/v1/erasures:
    post:
      summary: Wait for the mirrors to erase the withdrawn bytes of many files, and say what is left of them
      x-scope: admin
      security: *token
      requestBody: *manyBlobs
      responses:
        "200": {description: Lines of Update. The result is an array of Erasure., content: *updates}
        default: *problem
  /api/v1/collections/{collection}/releases/{release}/mirrors:
    parameters: [*collection, {$ref: "#/components/parameters/release"}]
    get:
      summary: How the release stands on each mirror, with the links of the public ones
      responses:
        "200":
          description: In the order of the settings
          content:
            application/json:
              schema:
                type: array
                items:
                  allOf:
                    - $ref: "#/components/schemas/Tally"
                    - type: object
                      required: [name, public, links]
                      properties: {name: *string, public: *boolean, url: *string, links: {type: object, description: By path, additionalProperties: *string}}
        default: *problem
  /api/v1/status:
    get:
      summary: How the background work stands
      parameters:
        - {name: collection, in: query, description: "Left out or empty: all", schema: *string}
        - name: releases
          in: query
          schema: &listing {type: string, description: "Which releases each mirror lists: all by default, `none`, or `brief` for the newest 10 and up to 20 that some mirror does not hold whole"}
      x-scope: publish
      security: *token
      responses:
        "200": {description: The status, content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: *problem
  /api/v1/sync:
    post:
      summary: Start work on the mirrors that are behind, and optionally wait until each is complete or has failed
      x-scope: publish
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {collection: *string, wait: *boolean, releases: *listing}}}}}
      responses:
        "200": {description: Lines of Update. The result is an array of Mirror., content: *updates}
        default: *problem
  /api/v1/scrub:
    post:
      summary: Check every copy and repair what can be. It stops if the client goes away.
      x-scope: admin
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {collection: *string, deep: *boolean}}}}}
      responses:
        "200": {description: Lines of Update. The result is a Scrubbed., content: *updates}
        default: *problem
  /api/v1/gc:
    post:
      summary: Remove the blobs of abandoned drafts
      x-scope: admin
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {idle_seconds: *integer}}}}}
      responses:
        "200":
          description: What was removed, and what was left because the catalog has never heard of it
          content: {application/json: {schema: {type: object, required: [drafts, blobs, bytes, unknown_blobs, unknown_bytes], properties: {drafts: *integer, blobs: *integer, bytes: *integer, unknown_blobs: *integer, unknown_bytes: *integer}}}}
        default: *problem
  /api/v1/keys:
    get:
      summary: List the public keys
      responses: &keys
        "200":
          description: Oldest first; the last one signs
          content:
            application/json:
              schema:
                type: array
                items: {type: object, additionalProperties: false, required: [public, since], properties: {public: *string, since: &time {type: string, format: date-time}, endorsement: *string}}
        default: *problem
    post:
      summary: Replace the signing key by the one given, or by a fresh one
      x-scope: admin
      security: *token
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {secret: *string}}}}}
      responses: *keys
  /api/v1/tokens:
    get:
      summary: List the tokens, without their secrets
      x-scope: admin
      security: *token
      responses:
        "200": {description: Oldest first, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}}}
        default: *problem
    post:
      summary: Make a token
      x-scope: admin
      security: *token
      requestBody: {required: true, content: &aToken {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
      responses:
        "200": {description: "The token, with its secret", content: *aToken}
        default: *problem
  /api/v1/tokens/{token}:
    parameters: [{name: token, in: path, required: true, description: An id or a name, schema: *string}]
    delete:
      summary: Revoke a token
      x-scope: admin
      security: *token
      responses: *done
  /api/v1/audit:
    get:
      summary: Who changed what
      x-scope: admin
      security: *token
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100000, default: 100}}]
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [id, time, actor, action, subject, detail]
                  properties: {id: *integer, time: *time, actor: *string, action: *string, subject: *string, detail: *string}
        default: *problem

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    collection: {name: collection, in: path, required: true, schema: *string}
    release: {name: release, in: path, required: true, description: A release or an alias, schema: *string}
    path: {name: path, in: path, required: true, description: "The rest of the URL, slashes included", schema: *string}
  responses:
    Problem:
      description: An error
      content:
        application/problem+json:
          schema:
            type: object
            additionalProperties: false
            required: [type, title, status, detail]
            properties:
              type: {type: string, pattern: "^urn:acervo:problem:"}
              title: *string
              status: *integer
              detail: *string
              findings: *findings
  schemas:
    Digest: {type: string, pattern: "^[0-9a-f]{64}$", description: A SHA-256}
    Collection:
      type: object
      description: A collection's definition, with the keys of its YAML
      required: [name, regions, kinds]
      properties:
        name: *string
        regions: {type: array, items: {type: object, required: [code]}}
        kinds: {type: array, items: {type: object, required: [name, format]}}
    Cell:
      type: object
      required: [kind]
      properties: {region: *string, kind: *string, variant: *string}
    Facts:
      type: object
      description: What was read from inside a file. Each format gives its own.
      properties: {ids: *integer, duplicates: *integer, words: *integer, occurrences: *integer, documents: *integer, dim: *integer, parameters: *integer}
    Artifact:
      type: object
      additionalProperties: false
      required: [path, kind, size, sha256, facts]
      properties:
        path: *string
        region: *string
        kind: *string
        variant: *string
        size: *integer
        sha256: *digest
        facts: {$ref: "#/components/schemas/Facts"}
        origin: *string
    Finding:
      type: object
      additionalProperties: false
      required: [rule, severity, path, message]
      properties: {rule: *string, severity: {type: string, enum: [error, warning]}, path: *string, line: *integer, message: *string, waived: *string, absolute: {type: boolean, description: No waiver lets the file through.}}
    Waiver:
      type: object
      additionalProperties: false
      required: [rule, path, reason]
      properties: {rule: *string, path: *string, reason: *string}
    Manifest:
      type: object
      additionalProperties: false
      required: [format, collection, release, published, artifacts, missing, findings, waivers, definition]
      properties:
        format: *integer
        collection: *string
        release: *string
        published: *time
        parent: *string
        notes: *string
        artifacts: {type: array, items: {$ref: "#/components/schemas/Artifact"}}
        missing: {type: array, items: {$ref: "#/components/schemas/Cell"}}
        findings: *findings
        waivers: *waivers
        definition: {$ref: "#/components/schemas/Collection"}
    ReleaseEntry:
      type: object
      required: [name, published, artifacts, size, sha256sums, aliases]
      properties:
        name: *string
        published: *time
        artifacts: *integer
        size: *integer
        sha256sums: *digest
        doi: *string
        aliases: *strings
        candidate: *boolean
        yank: {type: object, required: [reason, time], properties: {reason: *string, time: *time}}
    Release:
      allOf:
        - $ref: "#/components/schemas/ReleaseEntry"
        - type: object
          required: [url, withdrawals]
          properties:
            url: {type: string, description: The public base of its files}
            withdrawals:
              type: array
              items: {type: object, required: [sha256, reason, time], properties: {sha256: *digest, reason: *string, time: *time}}
            manifest: {$ref: "#/components/schemas/Manifest"}
    Status:
      type: object
      required: [mirrors, damaged]
      properties:
        reproductions:
          type: array
          description: The verdicts recorded on each release that has any, newest first
          items: {type: object, properties: {collection: *string, release: *string, regions: {type: object, additionalProperties: *string}, recorded_at: *time}}
        mirrors: {type: array, items: {$ref: "#/components/schemas/Mirror"}}
        damaged:
          type: array
          description: Files whose bytes the daemon's own store has lost
          items: {type: object, properties: {collection: *string, release: *string, path: *string}}
        pages:
          type: array
          description: The pages in git that the settings name, each with its last attempt
          items:
            type: object
            required: [collection, repo, state]
            properties:
              {collection: *string, repo: *string, branch: *string, file: *string, release: *string, outcome: *string, time: *time,
               state: {type: string, enum: [waiting, pending, written, failed]}}
    Mirror:
      type: object
      additionalProperties: false
      required: [name, collection, location, public, current, bytes_left, total, releases]
      properties:
        {name: *string, collection: *string, location: *string, public: *boolean, current: *boolean, bytes_left: *integer,
         last_verified: *time, error: *string, retry: *time, releases: {type: array, items: {$ref: "#/components/schemas/Tally"}}, unlisted: *integer,
         total: {type: object, properties: {pending: *integer, stored: *integer, verified: *integer, damaged: *integer, oldest_verified: *time, last_verified: *time}}}
    Tally:
      type: object
      description: A release's replicas on a mirror, acervo's own four files among them
      required: [release, state, pending, stored, verified, damaged, bytes_left]
      properties:
        {release: *string, state: {type: string, enum: [pending, stored, verified, damaged]}, pending: *integer, stored: *integer,
         verified: *integer, damaged: *integer, bytes_left: *integer, oldest_verified: *time, last_verified: *time}
    Update:
      type: object
      description: A line of the reply to a long request. The last has the result, or a problem document.
      properties:
        progress: {type: array, items: {type: object, properties: {label: *string, done: *integer, total: *integer}}}
        result: {}
        problem: {type: object}
    Scrubbed:
      type: object
      properties:
        {ok: *boolean, checked: *integer, read: *integer, bytes_read: *integer, errors: *strings,
         unread: {type: array, items: {type: object, properties: {where: *string, copies: *integer, reason: *string}}},
         damage: {type: array, items: {type: object, properties: {where: *string, collection: *string, release: *string, path: *string, problem: *string, repaired: *boolean}}}}
    Erasure:
      type: object
      properties: {where: *string, location: *string, erased: *boolean, remains: *strings}
    Verdict:
      type: object
      additionalProperties: false
      required: [region, verdict, ids, found, used]
      properties:
        region: *string
        verdict: &verdict {type: string, enum: [reproduced, consistent, inconclusive, diverged]}
        list: {type: string, enum: [source-ids, sample]}
        ids: *integer
        found: *integer
        used: *integer
        needed: *integer
        lookup: {type: object, properties: {not_found: *integer, not_authorized: *integer, could_not_ask: *integer, over_budget: *integer}}
        files:
          type: array
          items:
            type: object
            required: [path, verdict]
            properties:
              path: *string
              verdict: *verdict
              fit: {type: object, properties: {distance: {type: number}, rank: *integer, of: *integer, rival: *string, lead: {type: number}}}
        recorded_at: {type: string, format: date-time, readOnly: true}
    Token:
      type: object
      additionalProperties: false
      required: [name, scope]
      properties:
        id: *integer
        name: *string
        scope: {type: string, enum: [read, propose, publish, admin]}
        collections: {type: array, items: *string, description: "Those that it is limited to. With none, it covers all."}
        created: *time
        expires: *time
        revoked: *time
        suspended: *time
        token: {type: string, description: "The secret, only in the reply that makes it"}
