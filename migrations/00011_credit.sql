-- +goose Up

-- The manifest's notes again, so that a feed need not read each release's manifest.
ALTER TABLE releases ADD COLUMN notes text NOT NULL DEFAULT '';

CREATE TABLE dois (
    release_id bigint PRIMARY KEY REFERENCES releases,
    doi        text NOT NULL
);

-- The record that was opened for a release at a service that gives DOIs. It is noted
-- before that record is published, so that no later run opens another.
CREATE TABLE deposits (
    release_id bigint NOT NULL REFERENCES releases,
    service    text NOT NULL,
    record     text NOT NULL,
    PRIMARY KEY (release_id, service),
    UNIQUE (service, record)
);
