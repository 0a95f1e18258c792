package review

// Other services call these inside their own transactions, so that the queue, the verdicts and the agreement
// counts change together with what they depend on.

import (
	"errors"
	"maps"
	"slices"

	"tercet/internal/corpus"
	"tercet/internal/events"
	"tercet/internal/route"
	"tercet/internal/store"
)

// TeamChanged follows a member's joining or leaving the coders. One who leaves frees their open items, and keeps
// their judgments.
func TeamChanged(tx *store.Tx, project corpus.ProjectID, coder corpus.UserID) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	w.Notify(project, events.Team, events.Queue)
	ids, err := w.TasksAwaiting(project, coder)
	if err != nil {
		return err
	}
	left := !slices.Contains(w.team, coder)
	return w.changeEach(ids, func(t *table) error {
		if state := t.seat(coder).State; left && (state == route.Held || state == route.Later) {
			return t.vacate(coder)
		}
		return nil
	})
}

func (w *work) changeEach(ids []corpus.TaskID, fn func(*table) error) error {
	for _, id := range ids {
		if err := w.change(id, fn); err != nil {
			return err
		}
	}
	return nil
}

// CodeMerged gives one code's answers and verdicts to another of the same dimension. Call it once the new version
// of the codebook is stored. The judgments themselves stay as they were made.
func CodeMerged(tx *store.Tx, project corpus.ProjectID, from, into corpus.CodeID) error {
	follow := func(a corpus.Answer) corpus.Answer {
		a = maps.Clone(a)
		if ticked, asked := a[corpus.QuestionID(from)]; asked {
			delete(a, corpus.QuestionID(from))
			if ticked != 0 {
				a[corpus.QuestionID(into)] = into
			}
		}
		for question, code := range a {
			if code == from {
				a[question] = into
			}
		}
		return a
	}
	return eachUsing(tx, project, from, func(t *table) error {
		for _, seat := range slices.Clone(t.seats) {
			seat.Answer, seat.Counted = follow(seat.Answer), follow(seat.Counted)
			if err := t.put(seat); err != nil {
				return err
			}
		}
		if !t.ruled() {
			return nil
		}
		v := *t.verdict
		v.Answer = follow(v.Answer)
		return t.putVerdict(v)
	})
}

// DimensionRemoved stops the answers to a dimension from counting, so that no item stays in dispute over it.
func DimensionRemoved(tx *store.Tx, project corpus.ProjectID, questions []corpus.QuestionID) error {
	for _, question := range questions {
		err := eachUsing(tx, project, corpus.CodeID(question), func(t *table) error {
			for _, seat := range slices.Clone(t.seats) {
				seat.Counted = maps.Clone(seat.Counted)
				delete(seat.Counted, question)
				if err := t.put(seat); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// CodeInDoubt offers for recoding every item to which a coder or the lead gave a code.
func CodeInDoubt(tx *store.Tx, project corpus.ProjectID, code corpus.CodeID, reason string) error {
	chose := func(a corpus.Answer) bool { return slices.Contains(slices.Collect(maps.Values(a)), code) }
	return eachUsing(tx, project, code, func(t *table) error {
		if t.Current && (t.ruled() && chose(t.verdict.Answer) ||
			slices.ContainsFunc(t.seats, func(s store.Seat) bool { return chose(s.Answer) || chose(s.Counted) })) {
			return t.w.OfferRecoding(project, t.Item, reason)
		}
		return nil
	})
}

func eachUsing(tx *store.Tx, project corpus.ProjectID, code corpus.CodeID, fn func(*table) error) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	ids, err := w.TasksUsing(project, code)
	if err != nil {
		return err
	}
	w.Notify(project, events.Judgments)
	return w.changeEach(ids, fn)
}

// ItemChanged follows a change to an item's text, role or bounds, once that is stored. An item that no longer takes
// a code leaves the queue and loses its verdict; any other that has been judged is offered for recoding.
func ItemChanged(tx *store.Tx, project corpus.ProjectID, id corpus.ItemID, reason string) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	item, err := w.Item(id)
	if err != nil {
		return err
	}
	w.Notify(project, events.Queue, events.Items)
	if !item.Codable() {
		return w.retire(id)
	}
	task, err := w.CurrentTask(id)
	if task == nil {
		return err
	}
	return w.change(task.ID, func(t *table) error {
		if t.ruled() || slices.ContainsFunc(t.seats, func(s store.Seat) bool { return s.State.Judged() }) {
			return w.OfferRecoding(project, id, reason)
		}
		return nil
	})
}

// retire ends an item's current task. Its judgments stay.
func (w *work) retire(item corpus.ItemID) error {
	if err := w.DropRecodingOffers(item); err != nil {
		return err
	}
	if free, err := w.free(item); err != nil || free {
		return err
	}
	task, err := w.CurrentTask(item)
	if err != nil {
		return err
	}
	return w.change(task.ID, func(t *table) error {
		t.Current = false
		return errors.Join(t.clear(), t.unsettle(), w.PutQuota(t.Task, 0))
	})
}

// ImportJudgments adds judgments that were made elsewhere to an item, in a round of kind corpus.ImportedRound, and
// lets them decide it. Each needs Coder, Key, Action and Answer. One whose key is stored already is passed over; a
// new one for a coder who has answered replaces that answer.
func ImportJudgments(tx *store.Tx, project corpus.ProjectID, round corpus.RoundID, item corpus.Item, judgments []corpus.Judgment) error {
	w, err := begin(tx, project)
	if err != nil {
		return err
	}
	task, err := w.CurrentTask(item.ID)
	if err != nil {
		return err
	}
	if task == nil || task.Kind != corpus.ImportedRound {
		sent, err := w.enqueue(store.Task{Item: item.ID, Round: round, Plan: route.Plan{Closed: true}}, false)
		if err != nil {
			return err
		}
		if !sent {
			return corpus.Errorf(corpus.Conflict, "item %q cannot take imported judgments: it is with this project's coders, or takes no code", item.Key)
		}
	}
	t, err := w.sent(item)
	if err != nil {
		return err
	}
	for _, j := range judgments {
		stored, err := w.JudgmentKeyed(project, j.Coder, j.Key)
		if err != nil {
			return err
		}
		if stored != nil {
			continue
		}
		j.Item, j.Task, j.CodebookVersion = item.ID, t.ID, w.project.Codebook.Version
		seat := store.Seat{Seat: route.Seat{Coder: j.Coder, State: route.SeatState(j.Action), Counted: j.Answer}, Task: t.ID, Answer: j.Answer}
		if seat.Judgment, err = w.AddJudgment(project, j); err != nil {
			return err
		}
		if err := t.put(seat); err != nil {
			return err
		}
	}
	w.Notify(project, events.Judgments)
	return t.commit()
}
