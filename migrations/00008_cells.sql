-- +goose Up

-- A cell may be filled by many files.
ALTER TABLE files DROP CONSTRAINT files_kind_region_variant_release_id_key;
CREATE INDEX ON files (kind, region, variant, release_id);
