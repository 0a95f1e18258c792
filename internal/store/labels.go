package store

import (
	"tercet/internal/corpus"
	"tercet/internal/route"
)

// SplitKind is a way to divide a corpus into parts.
type SplitKind string

// The ways.
const (
	Whole     SplitKind = ""
	ByRole    SplitKind = "role"
	ByGroup   SplitKind = "group"
	BySpeaker SplitKind = "speaker" // within a group
	ByColumn  SplitKind = "column"
)

// Split divides a corpus. Column names the imported column of ByColumn.
type Split struct {
	Kind   SplitKind
	Column string
}

// partSQL names the part of an item i, for the split ?2 and ?3. A speaker's is their group.
const partSQL = `CASE ?2 WHEN '' THEN '' WHEN 'role' THEN i.role
	WHEN 'column' THEN ifnull((SELECT trim(value) FROM json_each(i.columns) WHERE key = ?3), '')
	ELSE (SELECT name FROM groups WHERE id = i.group_id) END`

// labelsSQL joins an item i to its verdict v and its suggestion s.
const labelsSQL = ` LEFT JOIN verdicts v ON v.item_id = i.id LEFT JOIN suggestions s ON s.item_id = i.id `

// reviewStateSQL starts the state of an item's task in the review round, which its user ends with the item's id.
const reviewStateSQL = `SELECT state FROM tasks WHERE round_id = (SELECT id FROM rounds WHERE project_id = ?1 AND kind = 'review') AND item_id = `

// Label is where an item stands in the first dimension. Its codes are zero where it has none.
type Label struct {
	Part string
	// Stratum is that of the items with which it was first queued, or zero.
	Stratum            StratumID
	Verdict, Suggested corpus.CodeID
	Entropy            float64
	// Review is the state of its review, or for an audit item of its twin's. It is empty where there is none.
	Review route.State
}

func labelColumns(l *Label) []any {
	return []any{&l.Part, &l.Stratum, &l.Verdict, &l.Suggested, &l.Review, &l.Entropy}
}

// LabelCount is the number of items that stand alike.
type LabelCount struct {
	Label
	N int
}

// LabelCounts counts the codable items outside the audit. Only for the Whole does it give their entropy, in steps of 0.002.
func (q *Queries) LabelCounts(project corpus.ProjectID, by Split) ([]LabelCount, error) {
	return all(q, func(c *LabelCount) []any { return append(labelColumns(&c.Label), &c.N) },
		`SELECT `+partSQL+`, ifnull(i.stratum_id, 0), ifnull(v.code, 0), ifnull(s.code, 0), ifnull((`+reviewStateSQL+`i.id), ''),
		iif(?2 = '' AND v.code IS NULL, CAST(500 * ifnull(s.entropy, 0) AS INTEGER) / 500.0, 0), count(*)
		FROM imports m CROSS JOIN codable_items i ON i.import_id = m.id`+labelsSQL+`
		WHERE m.project_id = ?1 AND NOT EXISTS (SELECT 1 FROM audit WHERE item_id = i.id) GROUP BY 1, 2, 3, 4, 5, 6`, project, by.Kind, by.Column)
}

// AuditItem is a member of the audit.
type AuditItem struct {
	Label
	Item corpus.ItemID
	// Draw is the stratum whose draw took it. That is its own, unless it came with an enlargement.
	Draw       StratumID
	Confidence float64
	Disputed   bool
}

// AuditItems lists the audit's codable items, draw by draw in the order drawn.
func (q *Queries) AuditItems(project corpus.ProjectID, by Split) ([]AuditItem, error) {
	return all(q, func(a *AuditItem) []any {
		return append(labelColumns(&a.Label), &a.Item, &a.Draw, &a.Confidence, &a.Disputed)
	}, `SELECT `+partSQL+`, ifnull(i.stratum_id, 0), ifnull(v.code, 0), ifnull(s.code, 0), ifnull((`+reviewStateSQL+`w.twin_id), ''),
		ifnull(s.entropy, 0), i.id, d.id, ifnull(s.confidence, 0), EXISTS (SELECT 1 FROM tasks WHERE item_id = i.id AND current AND state = 'disputed')
		FROM strata d CROSS JOIN audit a ON a.stratum_id = d.id CROSS JOIN codable_items i ON i.id = a.item_id`+labelsSQL+`
		LEFT JOIN twins w ON w.item_id = i.id WHERE d.project_id = ?1 ORDER BY d.id, a.position`, project, by.Kind, by.Column)
}

// Tally is the number of a part's items with one verdict or, failing that, one suggestion.
type Tally struct {
	Part string
	// Speaker and Role are set only for BySpeaker.
	Speaker   string
	Role      corpus.Role
	Verdict   corpus.Answer
	Suggested corpus.CodeID
	N         int
}

// Tallies counts the codable items, in the order of their parts' names.
func (q *Queries) Tallies(project corpus.ProjectID, by Split) ([]Tally, error) {
	return all(q, func(t *Tally) []any {
		return []any{&t.Part, &t.Speaker, &t.Role, asJSON{&t.Verdict}, &t.Suggested, &t.N}
	},
		`SELECT `+partSQL+`, iif(?2 = 'speaker', i.speaker, ''), iif(?2 = 'speaker', i.role, ''), v.answer, iif(v.answer IS NULL, ifnull(s.code, 0), 0), count(*)
		FROM imports m CROSS JOIN codable_items i ON i.import_id = m.id`+labelsSQL+`WHERE m.project_id = ?1
		GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3`, project, by.Kind, by.Column)
}

// Beat is an item's place in its group, and its label.
type Beat struct {
	corpus.Item
	Verdict   corpus.Answer
	Suggested corpus.CodeID
}

// Beats lists a group's codable items in spoken order, with only their ids, keys and starts.
func (q *Queries) Beats(project corpus.ProjectID, group string, limit int) ([]Beat, error) {
	return all(q, func(b *Beat) []any { return []any{&b.ID, &b.Key, &b.Start, asJSON{&b.Verdict}, &b.Suggested} },
		`SELECT i.id, i.key, i.start_ns, v.answer, ifnull(s.code, 0) FROM groups g CROSS JOIN codable_items i ON i.group_id = g.id`+labelsSQL+`
		WHERE g.project_id = ? AND g.name = ? ORDER BY i.position LIMIT ?`, project, group, limit)
}

// SourceAnswer is what one source said of an item. Code is zero where it gave no usable answer.
type SourceAnswer struct {
	Item corpus.ItemID
	// Source is empty for the fused suggestion.
	Source     string
	Code       corpus.CodeID
	Confidence float64
	Reference  string
}

// sourceAnswers reads the suggestions and opinions of the items i that from selects.
func (q *Queries) sourceAnswers(project corpus.ProjectID, from string) ([]SourceAnswer, error) {
	return all(q, func(a *SourceAnswer) []any { return []any{&a.Item, &a.Source, &a.Code, &a.Confidence, &a.Reference} },
		`SELECT i.id, '', s.code, s.confidence, i.reference `+from+` CROSS JOIN suggestions s ON s.item_id = i.id UNION ALL
		SELECT i.id, o.source, ifnull(o.candidates ->> '$[0].code', 0), ifnull(o.candidates ->> '$[0].confidence', -1), i.reference `+
			from+` CROSS JOIN opinions o ON o.item_id = i.id`, project)
}

// AuditAnswers lists what each source said of the audit's items.
func (q *Queries) AuditAnswers(project corpus.ProjectID) ([]SourceAnswer, error) {
	return q.sourceAnswers(project, `FROM strata d CROSS JOIN audit a ON a.stratum_id = d.id AND d.project_id = ?1 CROSS JOIN codable_items i ON i.id = a.item_id`)
}

// ReferenceAnswers lists what each source said of the items that came with a label.
func (q *Queries) ReferenceAnswers(project corpus.ProjectID) ([]SourceAnswer, error) {
	return q.sourceAnswers(project, `FROM imports m CROSS JOIN codable_items i ON i.import_id = m.id AND m.project_id = ?1 AND i.reference <> ''`)
}

// ReviewSize counts the items in the review round, by whether they were sent for their flag.
func (q *Queries) ReviewSize(project corpus.ProjectID) (map[bool]int, error) {
	return pairs[bool, int](q, `SELECT t.flagged, sum(n)`+taskCounts+`AND r.kind = 'review' GROUP BY 1`, project)
}

// VerdictSources counts a project's verdicts by how they were settled.
func (q *Queries) VerdictSources(project corpus.ProjectID) (map[corpus.Source]int, error) {
	return pairs[corpus.Source, int](q, `SELECT source, count(*) FROM verdicts WHERE project_id = ? GROUP BY 1`, project)
}

// HasReference reports whether any of a project's items came with a label.
func (q *Queries) HasReference(project corpus.ProjectID) (bool, error) {
	return value[bool](q, `SELECT EXISTS (SELECT 1`+itemsWithExtras+` AND reference <> '' AND role <> 'context')`, project)
}
