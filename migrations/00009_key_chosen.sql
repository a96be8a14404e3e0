-- +goose Up

-- A restore may replace the key that a daemon made for itself, but not one that a person chose.
ALTER TABLE identity ADD COLUMN key_chosen boolean NOT NULL DEFAULT false;
UPDATE identity SET key_chosen = EXISTS (SELECT FROM audit WHERE action = 'new key');

-- Facts are read from the manifest.
ALTER TABLE files DROP COLUMN facts;
