-- +goose Up

ALTER TABLE tokens
    DROP CONSTRAINT tokens_scope_check,
    ADD CHECK (scope IN ('read', 'propose', 'publish', 'admin')),
    ADD COLUMN collections text[] NOT NULL DEFAULT '{}'; -- none: it covers all

-- A browser that has signed in. It reads what its token may, for as long as that works.
CREATE TABLE sessions (
    hash       digest PRIMARY KEY,
    token_id   bigint NOT NULL REFERENCES tokens,
    expires_at timestamptz NOT NULL
);

-- Kept apart from the definitions, so that replacing one never makes a collection public.
CREATE TABLE private_collections (name text PRIMARY KEY);

-- The collections for which a blob's bytes were sent whole.
CREATE TABLE receipts (
    digest     digest NOT NULL REFERENCES blobs ON DELETE CASCADE,
    collection text NOT NULL,
    PRIMARY KEY (digest, collection)
);

-- A candidate is a draft that was checked and is kept. It has no row in releases or files,
-- from which indexes and mirrors are made. Its draft keeps its blobs from gc.
CREATE TABLE candidates (
    draft_id    text PRIMARY KEY REFERENCES drafts ON DELETE CASCADE,
    collection  text NOT NULL,
    name        text NOT NULL,
    proposer    text NOT NULL,
    proposed_at timestamptz NOT NULL,
    artifacts   integer NOT NULL,
    size        bigint NOT NULL,
    sums        digest NOT NULL,
    manifest    bytea NOT NULL,
    own_files   json NOT NULL
);
CREATE UNIQUE INDEX ON candidates (collection, lower(name));

-- A release ends the candidate of its name: it was approved, here or after this catalog was dumped.
-- +goose StatementBegin
CREATE FUNCTION end_candidate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM drafts WHERE id IN (SELECT draft_id FROM candidates WHERE collection = NEW.collection AND lower(name) = lower(NEW.name));
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER approved AFTER INSERT ON releases FOR EACH ROW EXECUTE FUNCTION end_candidate();
