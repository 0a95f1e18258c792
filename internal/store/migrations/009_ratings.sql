-- Expert evaluation: raters mark sampled labels right or wrong, then score each set of them in batches.
-- +goose Up
CREATE TABLE evaluations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    number     INTEGER NOT NULL, -- within the project
    codebook   INTEGER NOT NULL, -- the version that its labels are of
    sets       TEXT NOT NULL,    -- a JSON list, one entry to a source
    at         INTEGER NOT NULL,
    UNIQUE (project_id, number)
) STRICT;

CREATE TABLE raters (
    evaluation_id INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    user_id       INTEGER NOT NULL REFERENCES users,
    finished      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (evaluation_id, user_id)
) STRICT, WITHOUT ROWID;

-- A code for an item or an example, as it was when drawn. Sources that gave the same label share it.
CREATE TABLE rated_labels (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    position      INTEGER NOT NULL, -- in the order shown
    item_id       INTEGER REFERENCES items ON DELETE CASCADE,
    example_id    INTEGER REFERENCES examples ON DELETE CASCADE,
    code          INTEGER NOT NULL,
    batches       TEXT NOT NULL, -- a JSON list: its batch in each set that has it
    UNIQUE (evaluation_id, position)
) STRICT;
CREATE INDEX rated_labels_by_item ON rated_labels (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX rated_labels_by_example ON rated_labels (example_id) WHERE example_id IS NOT NULL;

CREATE TABLE marks (
    label_id INTEGER NOT NULL REFERENCES rated_labels ON DELETE CASCADE,
    user_id  INTEGER NOT NULL REFERENCES users,
    correct  INTEGER NOT NULL,
    PRIMARY KEY (label_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE batch_scores (
    evaluation_id INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    batch         INTEGER NOT NULL,
    user_id       INTEGER NOT NULL REFERENCES users,
    scores        TEXT NOT NULL, -- a JSON list, one from 1 to 5 to a criterion
    PRIMARY KEY (evaluation_id, batch, user_id)
) STRICT, WITHOUT ROWID;
