package store

import (
	"fmt"
	"time"

	"tercet/internal/corpus"
)

// countedSQL joins the answers that enter agreement in round ?1 to their tasks: the rows that patterns counts.
const countedSQL = ` FROM rounds r CROSS JOIN tasks t ON t.round_id = r.id AND r.id = ?1 AND (t.current OR r.kind <> 'audit')
	CROSS JOIN seats s ON s.task_id = t.id AND s.state = 'answered' AND NOT s.aside `

func questionPath(question corpus.QuestionID) string { return fmt.Sprintf(`$."%d"`, question) }

// CodedItem is the answers to one question that an item got in a round.
type CodedItem struct {
	Item    corpus.ItemID
	Group   corpus.GroupID
	Role    corpus.Role
	Answers Pattern
	// Draw is the stratum whose draw put the item in the audit, or zero.
	Draw StratumID
	// At is the time of the last answer.
	At time.Time
}

// CodedItems lists a round's items that have an answer to a question, in the order of their last answers.
func (q *Queries) CodedItems(round corpus.RoundID, question corpus.QuestionID) ([]CodedItem, error) {
	return all(q, func(c *CodedItem) []any {
		return []any{&c.Item, &c.Group, &c.Role, asJSON{&c.Answers}, &c.Draw, asTime{&c.At}}
	}, `SELECT i.id, i.group_id, i.role, c.answers, ifnull(a.stratum_id, 0), j.at FROM (
			SELECT t.item_id, json_group_array(json_array(s.coder_id, s.counted ->> ?2)) AS answers, max(s.judgment_id) AS last`+
		countedSQL+`WHERE s.counted ->> ?2 IS NOT NULL GROUP BY t.id) c
		CROSS JOIN items i ON i.id = c.item_id LEFT JOIN audit a ON a.item_id = i.id LEFT JOIN judgments j ON j.id = c.last
		ORDER BY c.last`, round, questionPath(question))
}

// Cell is one cell of a confusion matrix: the items that one coder gave A and another B. Coder zero is anyone.
type Cell struct {
	Round          corpus.RoundID
	Question       corpus.QuestionID
	A, B           corpus.CodeID
	CoderA, CoderB corpus.UserID
}

// CellItems lists a page of a cell's items.
func (q *Queries) CellItems(c Cell, offset, limit int) ([]corpus.ItemID, error) {
	return values[corpus.ItemID](q, `SELECT DISTINCT t.item_id`+countedSQL+`
		CROSS JOIN seats o ON o.task_id = t.id AND o.coder_id <> s.coder_id AND o.state = 'answered' AND NOT o.aside
		WHERE s.counted ->> ?2 = ?3 AND o.counted ->> ?2 = ?4 AND ?5 IN (0, s.coder_id) AND ?6 IN (0, o.coder_id)
		ORDER BY t.item_id LIMIT ?7 OFFSET ?8`, c.Round, questionPath(c.Question), c.A, c.B, c.CoderA, c.CoderB, limit, offset)
}
