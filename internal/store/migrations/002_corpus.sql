-- Items and what the machine says of them.
-- +goose Up

-- Items first queued together. An enlargement of the audit is a stratum too, over items of earlier ones.
CREATE TABLE strata (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id  INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    size        INTEGER NOT NULL, -- the items that could have been drawn
    probability REAL NOT NULL,
    enlargement INTEGER NOT NULL,
    at          INTEGER NOT NULL
) STRICT;

-- An import is written in chunks, and stays invisible until it is ready.
CREATE TABLE imports (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name       TEXT NOT NULL,
    ready      INTEGER NOT NULL DEFAULT 0,
    stratum_id INTEGER REFERENCES strata,
    at         INTEGER NOT NULL
) STRICT;

CREATE TABLE groups (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name       TEXT NOT NULL,
    dialogue   INTEGER NOT NULL,
    coder_id   INTEGER REFERENCES users,
    UNIQUE (project_id, name)
) STRICT;

CREATE TABLE items (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    import_id  INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    group_id   INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    key        TEXT NOT NULL,
    position   REAL NOT NULL,
    speaker    TEXT NOT NULL,
    role       TEXT NOT NULL,
    text       TEXT NOT NULL,
    parent     TEXT NOT NULL DEFAULT '',
    start_ns   INTEGER NOT NULL DEFAULT 0,
    end_ns     INTEGER NOT NULL DEFAULT 0,
    columns    TEXT, -- a JSON object
    reference  TEXT NOT NULL DEFAULT '',
    excluded   INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project_id, key)
) STRICT;
CREATE INDEX items_in_order ON items (group_id, position);
CREATE INDEX items_by_import ON items (import_id);

-- Read items through these views, which leave out unfinished imports.
CREATE VIEW visible_items AS
SELECT items.*, imports.stratum_id FROM items JOIN imports ON imports.id = items.import_id AND imports.ready;

CREATE VIEW codable_items AS
SELECT * FROM visible_items WHERE role <> 'context' AND NOT excluded;

CREATE TABLE suggestions (
    item_id    INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    project_id INTEGER NOT NULL,
    code       INTEGER NOT NULL,
    confidence REAL NOT NULL,
    entropy    REAL NOT NULL,
    flagged    INTEGER NOT NULL,
    source     TEXT NOT NULL,
    codebook   INTEGER NOT NULL -- the version it was made under
) STRICT;
CREATE INDEX suggestions_by_project ON suggestions (project_id);

-- The bulky part of a suggestion, kept apart so that routing and reports scan narrow rows.
CREATE TABLE suggestion_details (
    item_id      INTEGER PRIMARY KEY REFERENCES suggestions ON DELETE CASCADE,
    distribution TEXT NOT NULL,
    opinions     TEXT NOT NULL,
    neighbors    TEXT NOT NULL,
    trail        TEXT NOT NULL
) STRICT;

-- The knowledge base. Examples come in sets, each a dialogue in spoken order: a whole imported lesson, or one
-- example after the turns that it depends on.
CREATE TABLE example_sets (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    import_id  INTEGER REFERENCES imports ON DELETE CASCADE,
    name       TEXT NOT NULL, -- the lesson or video, where it was imported
    origin     TEXT NOT NULL,
    dialogue   INTEGER NOT NULL
) STRICT;
CREATE INDEX example_sets_by_project ON example_sets (project_id, name);
CREATE INDEX example_sets_by_import ON example_sets (import_id);

CREATE VIEW visible_example_sets AS
SELECT * FROM example_sets WHERE import_id IS NULL OR (SELECT ready FROM imports WHERE id = import_id);

CREATE TABLE examples (
    id       INTEGER PRIMARY KEY AUTOINCREMENT, -- in spoken order
    set_id   INTEGER NOT NULL REFERENCES example_sets ON DELETE CASCADE,
    speaker  TEXT NOT NULL,
    role     TEXT NOT NULL,
    text     TEXT NOT NULL,
    code     INTEGER NOT NULL, -- zero for a turn that is only context
    language TEXT NOT NULL,
    item_id  INTEGER REFERENCES items ON DELETE CASCADE, -- the item whose verdict was promoted
    retired  INTEGER NOT NULL DEFAULT 0,
    stale    INTEGER NOT NULL DEFAULT 0 -- its code has changed since it was labelled
) STRICT;
CREATE INDEX examples_by_set ON examples (set_id);
CREATE INDEX examples_by_item ON examples (item_id) WHERE item_id IS NOT NULL;

-- What outside sources, LLMs and imported files, said of each item.
CREATE TABLE opinions (
    item_id    INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    source     TEXT NOT NULL,
    import_id  INTEGER REFERENCES imports ON DELETE CASCADE, -- unless it is an LLM that Tercet called
    candidates TEXT NOT NULL,
    rationale  TEXT NOT NULL,
    codebook   INTEGER NOT NULL,
    PRIMARY KEY (item_id, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX opinions_by_import ON opinions (import_id) WHERE import_id IS NOT NULL;
