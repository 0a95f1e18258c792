-- Comparisons of classifiers, and synthetic datasets.
-- +goose Up

-- A run's talk, predictions and trained encoders are files, in a folder named after its id.
CREATE TABLE model_runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    job_id     INTEGER NOT NULL DEFAULT 0, -- the latest
    plan       TEXT NOT NULL,
    results    TEXT,
    at         INTEGER NOT NULL
) STRICT;
CREATE INDEX model_runs_by_project ON model_runs (project_id);

-- The lessons and videos whose words a run has copied, and its models have learnt. It goes when one of them does.
CREATE TABLE model_run_groups (
    run_id   INTEGER NOT NULL REFERENCES model_runs ON DELETE CASCADE,
    group_id INTEGER NOT NULL,
    PRIMARY KEY (run_id, group_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX model_run_groups_by_group ON model_run_groups (group_id);

-- +goose StatementBegin
CREATE TRIGGER model_runs_go_with_groups AFTER DELETE ON groups
BEGIN DELETE FROM model_runs WHERE id IN (SELECT run_id FROM model_run_groups WHERE group_id = old.id); END;
-- +goose StatementEnd

-- Synthetic examples are no part of the knowledge base.
DROP VIEW visible_example_sets;
CREATE VIEW example_sets_in_use AS
SELECT * FROM example_sets WHERE (import_id IS NULL OR (SELECT ready FROM imports WHERE id = import_id))
    AND (replaced_by IS NULL OR NOT (SELECT ready FROM imports WHERE id = replaced_by));
CREATE VIEW visible_example_sets AS SELECT * FROM example_sets_in_use WHERE origin <> 'synthetic';
