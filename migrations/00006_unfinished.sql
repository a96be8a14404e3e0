-- +goose Up

-- Whether a mirror is behind is asked every few seconds, and this finds out without reading its tallies.
CREATE INDEX ON tallies (mirror_id) WHERE pending + damaged > 0;
