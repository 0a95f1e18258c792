package review

import (
	"tercet/internal/corpus"
	"tercet/internal/events"
	"tercet/internal/route"
	"tercet/internal/store"
)

// ForgetJudgment takes back a judgment that ImportJudgments added. The answer that it replaced counts again, and an
// item that is left with none is free to be sent to the coders.
func ForgetJudgment(tx *store.Tx, project corpus.ProjectID, coder corpus.UserID, key string) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	j, err := w.JudgmentKeyed(project, coder, key)
	if j == nil {
		return err
	}
	w.Notify(project, events.Judgments, events.Queue)
	err = w.change(j.Task, func(t *table) error {
		earlier, err := w.DeleteJudgment(*j)
		seat := t.seat(coder)
		switch {
		case err != nil || seat.Judgment != j.ID:
			return err
		case earlier == nil:
			t.drop(coder)
			return w.DeleteSeat(t.ID, coder)
		}
		seat.State, seat.Judgment, seat.Answer, seat.Counted = route.SeatState(earlier.Action), earlier.ID, earlier.Answer, earlier.Answer
		return t.put(seat)
	})
	if err != nil {
		return err
	}
	_, err = w.DeleteUnstarted(j.Task)
	return err
}

// ForgetItems takes the answers to some items out of the agreement counts, just before the items are deleted.
func ForgetItems(tx *store.Tx, project corpus.ProjectID, items []corpus.ItemID) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	w.Notify(project, events.Items, events.Judgments, events.Queue)
	tasks, err := w.StartedTasks(items)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		t, err := w.table(task)
		if err != nil {
			return err
		}
		t.seats = nil
		if err := t.recount(); err != nil {
			return err
		}
	}
	return nil
}
