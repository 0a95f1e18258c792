package store

import "tercet/internal/corpus"

// PlacedExample is an example with the set that it is in.
type PlacedExample struct {
	Example
	Set ExampleSet
}

// A promoted verdict counts only while its item has a verdict.
const exampleSQL = `SELECT e.id, e.speaker, e.role, e.text, e.code, e.language, ifnull(e.item_id, 0), e.retired, e.stale,
	s.id, s.name, s.origin, s.dialogue FROM visible_example_sets s JOIN examples e ON e.set_id = s.id
	WHERE s.project_id = ?1 AND (e.item_id IS NULL OR EXISTS (SELECT 1 FROM verdicts WHERE item_id = e.item_id)) `

func placedColumns(e *PlacedExample) []any {
	return []any{&e.ID, &e.Speaker, &e.Role, &e.Text, &e.Code, &e.Language, &e.Item, &e.Retired, &e.Stale,
		&e.Set.ID, &e.Set.Name, &e.Set.Origin, &e.Set.Dialogue}
}

// EachExample calls fn for every turn of the knowledge base, set by set in spoken order.
func (q *Queries) EachExample(project corpus.ProjectID, fn func(PlacedExample) error) error {
	return each(q, placedColumns, fn, exampleSQL+`ORDER BY s.name, s.id, e.id`, project)
}
