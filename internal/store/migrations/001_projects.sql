-- Accounts, projects and background jobs. Times are Unix milliseconds. Secrets are stored as SHA-256 hashes.
-- +goose Up
CREATE TABLE users (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    folded    TEXT NOT NULL UNIQUE,
    password  TEXT NOT NULL DEFAULT '', -- empty until the user has chosen one
    admin     INTEGER NOT NULL DEFAULT 0,
    simulated INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE projects (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL,
    folded   TEXT NOT NULL UNIQUE,
    seed     INTEGER NOT NULL,
    codebook INTEGER NOT NULL DEFAULT 0, -- the current version
    at       INTEGER NOT NULL
) STRICT;

CREATE TABLE codebooks (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    version    INTEGER NOT NULL,
    body       TEXT NOT NULL,
    author     TEXT NOT NULL,
    note       TEXT NOT NULL,
    at         INTEGER NOT NULL,
    PRIMARY KEY (project_id, version)
) STRICT;

CREATE TABLE members (
    project_id     INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id        INTEGER NOT NULL REFERENCES users,
    access         TEXT NOT NULL,
    codes          INTEGER NOT NULL,
    removed        INTEGER NOT NULL DEFAULT 0,
    -- A download shows everything at once: the suggestions of items, and the judgments, up to these ids.
    seen_items     INTEGER NOT NULL DEFAULT 0,
    seen_judgments INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, user_id)
) STRICT, WITHOUT ROWID;

-- Sessions, API tokens and links.
CREATE TABLE passes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hash       BLOB NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    user_id    INTEGER REFERENCES users,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    access     TEXT NOT NULL,
    label      TEXT NOT NULL,
    expires    INTEGER NOT NULL -- zero for never
) STRICT;

-- JSON values by name. No project means the whole installation.
CREATE TABLE settings (
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    name       TEXT NOT NULL,
    value      TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX settings_by_name ON settings (ifnull(project_id, 0), name);

-- Who changed or exported what.
CREATE TABLE log (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    who        TEXT NOT NULL,
    what       TEXT NOT NULL,
    at         INTEGER NOT NULL
) STRICT;
CREATE INDEX log_by_project ON log (project_id);

CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    params     TEXT NOT NULL,
    state      TEXT NOT NULL,
    stage      TEXT NOT NULL DEFAULT '',
    done       INTEGER NOT NULL DEFAULT 0,
    total      INTEGER NOT NULL DEFAULT 0,
    message    TEXT NOT NULL DEFAULT '',
    -- A worker's lease. A queued job with no worker does not start before it, either.
    worker     TEXT NOT NULL DEFAULT '',
    lease      INTEGER NOT NULL DEFAULT 0,
    at         INTEGER NOT NULL
) STRICT;
CREATE INDEX jobs_by_project ON jobs (project_id, kind);
CREATE INDEX jobs_by_state ON jobs (state);
