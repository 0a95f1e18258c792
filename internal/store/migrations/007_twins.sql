-- +goose Up

-- The review item beside which an audit item would have stood in the queue. What becomes of that item is what would
-- have become of the audit item, however often the suggestions have changed since.
CREATE TABLE twins (
    item_id INTEGER PRIMARY KEY REFERENCES audit ON DELETE CASCADE,
    twin_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE
) STRICT;
CREATE INDEX twins_by_twin ON twins (twin_id);
