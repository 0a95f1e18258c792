-- Errors in transcripts, and their corrections.
-- +goose Up

-- An item as it was imported, kept from its first correction on.
CREATE TABLE originals (
    item_id INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    speaker TEXT NOT NULL,
    role    TEXT NOT NULL,
    text    TEXT NOT NULL
) STRICT;

-- An item that was cut from another, or whose text was added to another.
CREATE TABLE splices (
    item_id  INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    kind     TEXT NOT NULL, -- 'split' from the other, or 'merged' into it
    other_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    PRIMARY KEY (item_id, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX splices_by_other ON splices (other_id);

-- What coders have reported.
CREATE TABLE error_reports (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    item_id    INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    user_id    INTEGER NOT NULL REFERENCES users,
    kind       TEXT NOT NULL,
    note       TEXT NOT NULL,
    open       INTEGER NOT NULL DEFAULT 1,
    at         INTEGER NOT NULL
) STRICT;
CREATE INDEX error_reports_by_item ON error_reports (item_id);
CREATE INDEX error_reports_open ON error_reports (project_id) WHERE open;
