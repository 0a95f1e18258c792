-- What keeps the live pages from reading every row. Triggers maintain it, so it holds whoever writes. The tables whose
-- names end in _counts follow from other tables, and must not be copied along with those.
-- +goose Up
CREATE TABLE task_counts (
    round_id INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    state    TEXT NOT NULL,
    lane     TEXT NOT NULL, -- empty for none
    started  INTEGER NOT NULL,
    flagged  INTEGER NOT NULL,
    n        INTEGER NOT NULL,
    PRIMARY KEY (round_id, state, lane, started, flagged)
) STRICT, WITHOUT ROWID;
INSERT INTO task_counts SELECT round_id, state, ifnull(lane, ''), started, flagged, count(*) FROM tasks GROUP BY 1, 2, 3, 4, 5;

CREATE TABLE seat_counts (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    coder_id   INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    state      TEXT NOT NULL,
    n          INTEGER NOT NULL,
    PRIMARY KEY (project_id, coder_id, state)
) STRICT, WITHOUT ROWID;
INSERT INTO seat_counts SELECT project_id, coder_id, state, count(*) FROM seats GROUP BY 1, 2, 3;

-- The suggestions of items that take a code.
CREATE TABLE suggestion_counts (
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    codebook  INTEGER NOT NULL,
    flagged   INTEGER NOT NULL,
    n         INTEGER NOT NULL,
    PRIMARY KEY (import_id, codebook, flagged)
) STRICT, WITHOUT ROWID;
INSERT INTO suggestion_counts SELECT import_id, codebook, flagged, count(*) FROM suggestions JOIN items ON id = item_id
WHERE role <> 'context' AND NOT excluded GROUP BY 1, 2, 3;

-- How many of an import's items take a code. Whatever adds items raises it, since a trigger there would slow imports.
ALTER TABLE imports ADD COLUMN codable INTEGER NOT NULL DEFAULT 0;
UPDATE imports SET codable = (SELECT count(*) FROM items WHERE import_id = imports.id AND role <> 'context' AND NOT excluded);

CREATE INDEX items_uncodable ON items (project_id) WHERE role = 'context' OR excluded;
CREATE INDEX items_with_extras ON items (project_id) WHERE parent <> '' OR start_ns <> 0 OR end_ns <> 0 OR reference <> '' OR columns IS NOT NULL;
CREATE INDEX tasks_naming_coders ON tasks (project_id) WHERE state NOT IN ('settled', 'retired') AND (plan ->> 'owner' OR plan ->> 'everyone');

-- +goose StatementBegin
CREATE TRIGGER count_new_task AFTER INSERT ON tasks
BEGIN
    INSERT INTO task_counts VALUES (new.round_id, new.state, ifnull(new.lane, ''), new.started, new.flagged, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER count_deleted_task AFTER DELETE ON tasks
BEGIN
    UPDATE task_counts SET n = n - 1
    WHERE (round_id, state, lane, started, flagged) = (old.round_id, old.state, ifnull(old.lane, ''), old.started, old.flagged);
END;
CREATE TRIGGER count_changed_task AFTER UPDATE OF round_id, state, lane, started, flagged ON tasks
WHEN (old.round_id, old.state, old.lane, old.started, old.flagged) IS NOT (new.round_id, new.state, new.lane, new.started, new.flagged)
BEGIN
    UPDATE task_counts SET n = n - 1
    WHERE (round_id, state, lane, started, flagged) = (old.round_id, old.state, ifnull(old.lane, ''), old.started, old.flagged);
    INSERT INTO task_counts VALUES (new.round_id, new.state, ifnull(new.lane, ''), new.started, new.flagged, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER drop_empty_task_count AFTER UPDATE ON task_counts WHEN new.n = 0
BEGIN
    DELETE FROM task_counts WHERE (round_id, state, lane, started, flagged) = (new.round_id, new.state, new.lane, new.started, new.flagged);
END;

CREATE TRIGGER count_new_seat AFTER INSERT ON seats
BEGIN
    INSERT INTO seat_counts VALUES (new.project_id, new.coder_id, new.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER count_deleted_seat AFTER DELETE ON seats
BEGIN
    UPDATE seat_counts SET n = n - 1 WHERE (project_id, coder_id, state) = (old.project_id, old.coder_id, old.state);
END;
CREATE TRIGGER count_changed_seat AFTER UPDATE OF project_id, coder_id, state ON seats
BEGIN
    UPDATE seat_counts SET n = n - 1 WHERE (project_id, coder_id, state) = (old.project_id, old.coder_id, old.state);
    INSERT INTO seat_counts VALUES (new.project_id, new.coder_id, new.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER count_new_suggestion AFTER INSERT ON suggestions
BEGIN
    INSERT INTO suggestion_counts VALUES ((SELECT import_id FROM items WHERE id = new.item_id), new.codebook, new.flagged,
        (SELECT role <> 'context' AND NOT excluded FROM items WHERE id = new.item_id)) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
-- A suggestion that goes with its item finds none here, and has been taken off by count_deleted_item.
CREATE TRIGGER count_deleted_suggestion AFTER DELETE ON suggestions
BEGIN
    UPDATE suggestion_counts SET n = n - 1 WHERE codebook = old.codebook AND flagged = old.flagged
    AND import_id = (SELECT import_id FROM items WHERE id = old.item_id AND role <> 'context' AND NOT excluded);
END;
CREATE TRIGGER count_changed_suggestion AFTER UPDATE OF codebook, flagged ON suggestions
WHEN old.codebook <> new.codebook OR old.flagged <> new.flagged
BEGIN
    UPDATE suggestion_counts SET n = n - 1 WHERE codebook = old.codebook AND flagged = old.flagged
    AND import_id = (SELECT import_id FROM items WHERE id = old.item_id AND role <> 'context' AND NOT excluded);
    INSERT INTO suggestion_counts VALUES ((SELECT import_id FROM items WHERE id = new.item_id), new.codebook, new.flagged,
        (SELECT role <> 'context' AND NOT excluded FROM items WHERE id = new.item_id)) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;

CREATE TRIGGER count_deleted_item BEFORE DELETE ON items WHEN old.role <> 'context' AND NOT old.excluded
BEGIN
    UPDATE imports SET codable = codable - 1 WHERE id = old.import_id;
    UPDATE suggestion_counts SET n = n - 1
    WHERE import_id = old.import_id AND (codebook, flagged) = (SELECT codebook, flagged FROM suggestions WHERE item_id = old.id);
END;
CREATE TRIGGER count_changed_item AFTER UPDATE OF role, excluded ON items
WHEN (old.role = 'context' OR old.excluded) <> (new.role = 'context' OR new.excluded)
BEGIN
    UPDATE imports SET codable = codable + iif(new.role = 'context' OR new.excluded, -1, 1) WHERE id = new.import_id;
    UPDATE suggestion_counts SET n = n + iif(new.role = 'context' OR new.excluded, -1, 1)
    WHERE import_id = new.import_id AND (codebook, flagged) = (SELECT codebook, flagged FROM suggestions WHERE item_id = new.id);
END;
-- +goose StatementEnd
