// Package browse lets leads and viewers read and search the corpus, and lets the lead correct it and send parts of it
// to the coders.
package browse

import (
	"tercet/internal/corpus"
	"tercet/internal/jobs"
	"tercet/internal/review"
	"tercet/internal/store"
)

// Change gives an item another speaker, role or text inside a larger write, and keeps it as it was imported. A
// suggestion that is no longer true goes. Unless only the speaker's name has changed, the item's answers are offered
// for recoding under reason.
func Change(tx *store.Tx, p corpus.Project, it corpus.Item, to corpus.Turn, reason string) error {
	if it.Turn == to {
		return nil
	}
	if err := tx.ChangeItem(it.ID, to); err != nil {
		return err
	}
	if it.Text == to.Text && it.Role == to.Role {
		return nil
	}
	// A suggestion is chosen among the codes of a role, so under another role even its entropy is wrong.
	if err := tx.ForgetSuggestion(it.ID); err != nil {
		return err
	}
	if _, err := tx.AddJob(p.ID, jobs.Learn, nil); err != nil {
		return err
	}
	return review.ItemChanged(tx, p.ID, it.ID, reason)
}
