-- Machine labelling.
-- +goose Up

-- What each run used, for the methods report.
CREATE TABLE label_runs (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX label_runs_by_project ON label_runs (project_id);

-- An LLM's replies by the hash of their prompt, so that none is paid for twice.
CREATE TABLE llm_replies (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    key        TEXT NOT NULL,
    body       TEXT NOT NULL,
    UNIQUE (project_id, key)
) STRICT;

-- The names found in a project's text, with sample lines.
CREATE TABLE found_names (
    project_id INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    body       TEXT NOT NULL
) STRICT;

-- Both can quote any group, and neither is needed for long: the labels in the replies are kept as opinions.
-- +goose StatementBegin
CREATE TRIGGER quotations_go_with_groups AFTER DELETE ON groups
BEGIN
    DELETE FROM llm_replies WHERE project_id = old.project_id;
    DELETE FROM found_names WHERE project_id = old.project_id;
END;
-- +goose StatementEnd

-- The turn before a promoted verdict is a copy of its item's neighbour, and goes when the item does.
-- +goose StatementBegin
CREATE TRIGGER context_goes_with_promoted_verdicts AFTER DELETE ON examples WHEN old.item_id IS NOT NULL
BEGIN DELETE FROM example_sets WHERE id = old.set_id; END;
-- +goose StatementEnd
