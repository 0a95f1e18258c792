-- The coders' work. An answer is a JSON object from question id to code id.
-- +goose Up
CREATE TABLE rounds (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    blind      INTEGER NOT NULL,
    protocol   TEXT NOT NULL,
    quota      INTEGER NOT NULL,
    codebook   INTEGER NOT NULL,
    at         INTEGER NOT NULL
) STRICT;

-- Membership of the audit outlives its tasks, which can be recalled.
CREATE TABLE audit (
    item_id    INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    stratum_id INTEGER NOT NULL REFERENCES strata ON DELETE CASCADE,
    position   INTEGER NOT NULL -- in the order drawn, which is the order served
) STRICT;
CREATE INDEX audit_in_order ON audit (stratum_id, position);

-- An item in a round. Recoding gives the item a new current task and keeps the old one.
CREATE TABLE tasks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    round_id   INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    item_id    INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    current    INTEGER NOT NULL DEFAULT 1,
    flagged    INTEGER NOT NULL, -- sent for review because it was flagged
    plan       TEXT NOT NULL,
    rank       INTEGER NOT NULL, -- lowest first
    state      TEXT NOT NULL,
    started    INTEGER NOT NULL DEFAULT 0,
    -- Who may take an open task. Tasks with the same lane are one queue, so finding a coder's next item
    -- takes one index seek a lane however far ahead that coder is.
    lane       TEXT
) STRICT;
CREATE INDEX tasks_by_item ON tasks (item_id);
CREATE UNIQUE INDEX tasks_current ON tasks (item_id) WHERE current;
CREATE INDEX tasks_by_round ON tasks (round_id, state);
CREATE INDEX tasks_by_lane ON tasks (project_id, lane, rank) WHERE lane IS NOT NULL;

CREATE TABLE judgments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    item_id    INTEGER NOT NULL,
    task_id    INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    coder_id   INTEGER NOT NULL REFERENCES users,
    key        TEXT NOT NULL,
    action     TEXT NOT NULL,
    answer     TEXT,
    indicator  TEXT NOT NULL,
    note       TEXT NOT NULL,
    seen       INTEGER NOT NULL,
    suggested  INTEGER NOT NULL,
    codebook   INTEGER NOT NULL,
    spent_ns   INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    UNIQUE (project_id, coder_id, key)
) STRICT;
CREATE INDEX judgments_by_task ON judgments (task_id);

-- +goose StatementBegin
CREATE TRIGGER judgments_are_append_only BEFORE UPDATE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are append-only'); END;
-- +goose StatementEnd

-- One coder's part in a task, derived from their judgments.
CREATE TABLE seats (
    id          INTEGER PRIMARY KEY, -- in the order dealt
    project_id  INTEGER NOT NULL,
    task_id     INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    coder_id    INTEGER NOT NULL REFERENCES users,
    state       TEXT NOT NULL,
    aside       INTEGER NOT NULL,
    answer      TEXT, -- the current answer, with merged codes followed
    counted     TEXT, -- the answer that verdicts and agreement use
    judgment_id INTEGER NOT NULL, -- the latest, or zero
    expires     INTEGER NOT NULL,
    UNIQUE (task_id, coder_id)
) STRICT;
CREATE INDEX seats_by_coder ON seats (project_id, coder_id, state);
CREATE INDEX seats_held ON seats (project_id, expires) WHERE state = 'held';

CREATE TABLE reveals (
    item_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users,
    seen    INTEGER NOT NULL,
    PRIMARY KEY (item_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE verdicts (
    item_id    INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    project_id INTEGER NOT NULL,
    code       INTEGER NOT NULL, -- in the first dimension; zero if that is tick-all
    answer     TEXT NOT NULL,
    source     TEXT NOT NULL,
    by_id      INTEGER REFERENCES users,
    reason     TEXT NOT NULL,
    seen       INTEGER NOT NULL DEFAULT 0, -- what the adjudicator had been shown
    at         INTEGER NOT NULL
) STRICT;
CREATE INDEX verdicts_by_project ON verdicts (project_id, code);

-- How many items have each combination of answers. It is kept in the saving transaction, and every agreement
-- coefficient follows from it.
CREATE TABLE patterns (
    round_id INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    question INTEGER NOT NULL,
    pattern  TEXT NOT NULL, -- [[coder, code], ...] by coder
    n        INTEGER NOT NULL,
    PRIMARY KEY (round_id, question, pattern)
) STRICT, WITHOUT ROWID;

-- How many items each code has taken of a screening round's quota.
CREATE TABLE quotas (
    round_id INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    code     INTEGER NOT NULL,
    task_id  INTEGER NOT NULL UNIQUE REFERENCES tasks ON DELETE CASCADE,
    PRIMARY KEY (round_id, code, task_id)
) STRICT, WITHOUT ROWID;

-- An item's discussion, with the lead's rulings in it.
CREATE TABLE remarks (
    id      INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    user_id INTEGER REFERENCES users,
    text    TEXT NOT NULL,
    at      INTEGER NOT NULL
) STRICT;
CREATE INDEX remarks_by_item ON remarks (item_id);

-- Items whose answers a change to the codebook or the text has put in doubt.
CREATE TABLE recodable (
    item_id    INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    project_id INTEGER NOT NULL,
    reason     TEXT NOT NULL
) STRICT;
CREATE INDEX recodable_by_project ON recodable (project_id, reason);
