package store

import "tercet/internal/corpus"

// ChangeItem gives an item another speaker, role or text. The first change keeps the item as it was imported.
func (tx *Tx) ChangeItem(id corpus.ItemID, to corpus.Turn) error {
	err := tx.exec(`INSERT OR IGNORE INTO originals (item_id, speaker, role, text) SELECT id, speaker, role, text FROM items WHERE id = ?`, id)
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE items SET speaker = ?, role = ?, text = ? WHERE id = ?`, to.Speaker, to.Role, to.Text, id)
}

// Original is an item as it was imported, whether or not it has been changed since.
func (q *Queries) Original(id corpus.ItemID) (corpus.Turn, error) {
	return one(q, func(t *corpus.Turn) []any { return []any{&t.Speaker, &t.Role, &t.Text} },
		`SELECT ifnull(o.speaker, i.speaker), ifnull(o.role, i.role), ifnull(o.text, i.text)
		FROM items i LEFT JOIN originals o ON o.item_id = i.id WHERE i.id = ?`, id)
}

// ForgetSuggestion removes an item's suggestion, and what the LLMs that Tercet called said of it, so that it is
// labelled afresh. Opinions that came in a file stay, since they cannot be had again.
func (tx *Tx) ForgetSuggestion(item corpus.ItemID) error {
	if err := tx.exec(`DELETE FROM opinions WHERE item_id = ? AND import_id IS NULL`, item); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM suggestions WHERE item_id = ?`, item)
}
