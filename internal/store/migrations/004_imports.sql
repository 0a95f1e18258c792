-- Where imported rows came from, and what an import did to items, so that it can be compared with a corrected copy
-- and undone.
-- +goose Up
ALTER TABLE imports ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN report TEXT; -- JSON

CREATE TABLE import_files (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    name      TEXT NOT NULL
) STRICT;
CREATE INDEX import_files_by_import ON import_files (import_id);

-- The file is zero for an item that was made in the studio. The row is zero once a corrected copy has dropped it.
ALTER TABLE items ADD COLUMN file_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN file_row INTEGER NOT NULL DEFAULT 0;
-- JSON: the speaker, role and text that the latest corrected copy gave, if there has been one.
ALTER TABLE items ADD COLUMN file_turn TEXT;

-- Corrections, judgments and machine labels wait here until their import is ready, and are then applied in chunks.
CREATE TABLE import_changes (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    item_id   INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    applied   INTEGER NOT NULL DEFAULT 0,
    body      TEXT NOT NULL -- JSON: what to do, or once applied, how to take it back
) STRICT;
CREATE INDEX import_changes_by_import ON import_changes (import_id, applied);
CREATE INDEX import_changes_by_item ON import_changes (item_id);

ALTER TABLE example_sets ADD COLUMN digest TEXT NOT NULL DEFAULT ''; -- of the turns as imported
ALTER TABLE example_sets ADD COLUMN replaced_by INTEGER REFERENCES imports ON DELETE SET NULL;
DROP VIEW visible_example_sets;
CREATE VIEW visible_example_sets AS
SELECT * FROM example_sets WHERE (import_id IS NULL OR (SELECT ready FROM imports WHERE id = import_id))
    AND (replaced_by IS NULL OR NOT (SELECT ready FROM imports WHERE id = replaced_by));

CREATE TABLE recordings (
    group_id   INTEGER PRIMARY KEY REFERENCES groups ON DELETE CASCADE,
    file       TEXT NOT NULL, -- in the project's folder of recordings
    name       TEXT NOT NULL,
    media_type TEXT NOT NULL
) STRICT;
CREATE INDEX items_with_times ON items (group_id) WHERE start_ns > 0 OR end_ns > 0;
