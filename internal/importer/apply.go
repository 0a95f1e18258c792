package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tercet/internal/browse"
	"tercet/internal/corpus"
	"tercet/internal/events"
	"tercet/internal/review"
	"tercet/internal/store"
)

// changesPerWrite is small because a change may cost a dozen statements.
const changesPerWrite = 100

// reversal is what it takes to undo a change.
type reversal struct {
	// Item is as it was.
	Item *store.FileItem `json:"item,omitempty"`
	// Coders are those who were given a judgment.
	Coders []corpus.UserID `json:"coders,omitempty"`
	// Opinions are those that were replaced.
	Opinions []store.ImportedOpinion `json:"opinions,omitempty"`
}

// applier applies one chunk of an import's changes.
type applier struct {
	*store.Tx
	project corpus.Project
	id      store.ImportID
	result  *Result
	coders  map[string]corpus.UserID
	round   corpus.RoundID
}

// apply applies a finished import's changes, and returns its result as it then stands.
func (s *Service) apply(ctx context.Context, project corpus.ProjectID, id store.ImportID, applied func(int)) (*Result, error) {
	m, err := s.db.Read(ctx).Import(project, id)
	if err != nil {
		return nil, err
	}
	result, err := resultOf(m)
	for done, more := 0, true; more && err == nil; applied(done) {
		err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
			a, before := &applier{Tx: tx, id: id, result: result}, result.Counts
			if a.project, err = tx.Project(project); err != nil {
				return err
			}
			changes, err := store.ImportChanges[change](&tx.Queries, id, false, changesPerWrite)
			for i := 0; i < len(changes) && err == nil; i++ {
				err = a.apply(changes[i])
			}
			done, more = done+len(changes), len(changes) > 0
			if tx.Notify(project, events.Items); err != nil || result.Counts == before {
				return err
			}
			return tx.ReportImport(id, m.Author, result)
		})
	}
	return result, err
}

func resultOf(m store.Import) (*Result, error) {
	result := &Result{ID: m.ID}
	if m.Report == "" {
		return result, nil
	}
	if err := json.Unmarshal([]byte(m.Report), result); err != nil {
		return nil, fmt.Errorf("read the report of an import: %w", err)
	}
	return result, nil
}

func (a *applier) apply(c store.ImportChange[change]) error {
	var back reversal
	item, err := a.FileItem(c.Item)
	if err != nil {
		return err
	}
	if now := c.Body.Item; now != nil {
		was := item
		back.Item, item = &was, *now
		if err := correct(a.Tx, a.project, was, item); err != nil {
			return err
		}
	}
	for _, o := range c.Body.Opinions {
		was, err := a.OpinionFrom(item.ID, o.Source)
		if err != nil {
			return err
		}
		if was != nil {
			back.Opinions = append(back.Opinions, *was)
		}
		if err := a.PutOpinion(a.project, a.id, item.ID, o); err != nil {
			return err
		}
	}
	if len(c.Body.Answers) > 0 {
		if back.Coders, err = a.judge(item.Item, c); err != nil {
			return err
		}
	}
	return a.MarkApplied(c.ID, back)
}

// correct changes an item, and tells the coding side where that matters to it.
func correct(tx *store.Tx, p corpus.Project, was, now store.FileItem) error {
	const reason = "A corrected copy of its file was imported"
	if err := tx.PutFileItem(now); err != nil {
		return err
	}
	if err := browse.Change(tx, p, was.Item, now.Turn, reason); err != nil || was.Excluded == now.Excluded {
		return err
	}
	return browse.Follow(tx, p.ID, was.Item, now.Item, reason)
}

// judge adds a change's answers to an item, and returns their coders.
func (a *applier) judge(item corpus.Item, c store.ImportChange[change]) (coders []corpus.UserID, err error) {
	stored, err := a.ImportedAnswers(item.ID)
	if err != nil {
		return nil, err
	}
	if err := a.openRound(); err != nil {
		return nil, err
	}
	var judgments []corpus.Judgment
	for _, given := range c.Body.Answers {
		folded := corpus.Fold(given.Coder)
		if a.coders[folded] == 0 {
			if a.coders[folded], err = a.AddOutsideCoder(a.project, given.Coder); err != nil {
				return nil, err
			}
		}
		j := corpus.Judgment{Coder: a.coders[folded], Key: store.ImportedJudgmentKey(a.id, c.ID), Action: corpus.Answered}
		if j.Answer = given.over(stored[j.Coder]); j.Answer == nil {
			j.Action = corpus.Declined
		}
		judgments, coders = append(judgments, j), append(coders, j.Coder)
	}
	if err = review.ImportJudgments(a.Tx, a.project.ID, a.round, item, judgments); corpus.KindOf(err) != corpus.Conflict {
		return coders, err
	}
	file := &a.result.Files[c.Body.Part]
	for _, given := range c.Body.Answers {
		given.tally(&a.result.Counts, -1)
		given.tally(&file.Counts, -1)
	}
	file.skip("the judgments are of an item that is in the audit, has been started by coders here, or takes no code", c.Body.Row)
	return nil, nil
}

// openRound finds or makes the project's one round of imported judgments, so that agreement covers all of them.
func (a *applier) openRound() error {
	if a.round != 0 {
		return nil
	}
	rounds, err := a.Rounds(a.project.ID)
	if err != nil {
		return err
	}
	if a.coders, err = a.CodersByName(a.project.ID); err != nil {
		return err
	}
	if i := slices.IndexFunc(rounds, func(r corpus.Round) bool { return r.Kind == corpus.ImportedRound }); i >= 0 {
		a.round = rounds[i].ID
		return nil
	}
	a.round, err = a.AddRound(a.project, corpus.Round{Kind: corpus.ImportedRound, Name: "Imported judgments"})
	return err
}
