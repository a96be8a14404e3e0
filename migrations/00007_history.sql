-- +goose Up

-- Who this catalog is. There is one row. A catalog that is in use already takes
-- its id from its first token, so that each of its older dumps gets the same one.
CREATE TABLE identity (
    id    text NOT NULL,
    store text NOT NULL DEFAULT '' -- where the daemons that joined last keep their blobs
);
INSERT INTO identity (id) SELECT coalesce(
    (SELECT left(encode(sha256(hash), 'hex'), 32) FROM tokens ORDER BY id LIMIT 1),
    replace(gen_random_uuid()::text, '-', ''));

-- Every index that this catalog has signed or read. One that is not here is news,
-- whatever its sequence number: a restored catalog gives out the same numbers again.
CREATE TABLE index_history (
    collection text NOT NULL,
    digest     digest NOT NULL,
    sequence   bigint NOT NULL,
    updated    timestamptz NOT NULL,
    origin     text NOT NULL CHECK (origin IN ('signed', 'taken', 'partly taken', 'migrated')),
    decisions  text[] NOT NULL DEFAULT '{}', -- those that it changed, such as 'alias latest'
    PRIMARY KEY (collection, digest)
);
CREATE INDEX ON index_history (collection, sequence);
CREATE INDEX ON index_history (collection) WHERE origin <> 'signed';
INSERT INTO index_history
SELECT collection, sha256(body), sequence, (convert_from(body, 'UTF8')::json ->> 'updated')::timestamptz, 'migrated' FROM indexes;

-- `restore` entitles a catalog to take over each mirror of a collection, once.
CREATE TABLE restored (collection text PRIMARY KEY);
ALTER TABLE mirrors ADD COLUMN claimed boolean NOT NULL DEFAULT false;

ALTER TABLE tokens ADD COLUMN suspended_at timestamptz;

-- The blobs of a release that was taken in have rows before their bytes are read.
CREATE INDEX ON blobs (size) WHERE cardinality(part_crcs) = 0;

-- Bytes that a draft was to bring. They are the proof that gc needs, so they outlive the draft.
CREATE TABLE drafted (digest digest PRIMARY KEY);

-- +goose StatementBegin
CREATE FUNCTION remember_drafted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO drafted SELECT DISTINCT digest FROM gone
    WHERE NOT EXISTS (SELECT FROM files WHERE files.digest = gone.digest) ORDER BY digest
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER remembered AFTER DELETE ON draft_blobs REFERENCING OLD TABLE AS gone EXECUTE FUNCTION remember_drafted();
