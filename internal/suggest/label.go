package suggest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tercet/internal/corpus"
	"tercet/internal/encoder"
	"tercet/internal/events"
	"tercet/internal/jobs"
	"tercet/internal/llm"
	"tercet/internal/store"
	"tercet/internal/suggest/engine"
)

// session is one use of a project's encoder and knowledge base.
type session struct {
	*Service
	project   corpus.Project
	settings  Settings
	embedder  *embedder
	knowledge knowledge
	report    progress
}

// withSession opens the encoder and reads the knowledge base for the length of fn.
func (s *Service) withSession(ctx context.Context, p corpus.Project, report progress, fn func(*session) error) (err error) {
	if err := Labellable(p.Codebook); err != nil {
		return err
	}
	n := &session{Service: s, project: p, report: report}
	if n.settings, err = s.Settings(ctx, p.ID); err != nil {
		return err
	}
	if n.knowledge, err = readKnowledge(s.db.Read(ctx), p, n.settings); err != nil {
		return err
	}
	if n.embedder, err = s.openEmbedder(ctx, p.ID, n.settings, report); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.embedder.close()) }()
	return fn(n)
}

// train builds a model, and shows how far a large knowledge base has been embedded.
func (n *session) train(ctx context.Context, stage string, dialogues []engine.Dialogue, options engine.Options) (*engine.Model, error) {
	turns, before := 0, n.embedder.made
	for _, d := range dialogues {
		turns += len(d.Turns)
	}
	n.report(stage, 0, 0)
	n.embedder.onMade = func() { n.report(stage, int64(min(n.embedder.made-before, turns)), int64(turns)) }
	defer func() { n.embedder.onMade = func() {} }()
	options.Encoder, options.Embedder = n.embedder.encoder, n.embedder
	return engine.Train(ctx, n.project.Codebook.First(), dialogues, options)
}

// Label handles LabelJob.
func (s *Service) Label(ctx context.Context, job *jobs.Run) error {
	var options Options
	if err := job.Params(&options); err != nil {
		return err
	}
	endpoint, err := s.endpointFor(ctx, job.Project.ID, options)
	if err != nil {
		return err
	}
	return s.withSession(ctx, job.Project, job.Progress, func(n *session) error {
		if endpoint != nil {
			if err := n.ask(ctx, *endpoint); err != nil {
				return err
			}
		}
		run, err := n.relabel(ctx, false, options.Send)
		if err != nil {
			return err
		}
		job.Result("%s", run.summary())
		if options.LLM == nil {
			return nil
		}
		return s.writeKey(job.Project.ID, runKey, llm.Endpoint{})
	})
}

func (r Run) summary() string {
	text := fmt.Sprintf("Labelled %d items and flagged %d, from %d examples and %d verdicts", r.Labelled, r.Flagged, r.Examples, r.Verdicts)
	if r.LLM != "" {
		text += fmt.Sprintf(", with usable answers from %s for %d items.", r.LLM, r.Sources[r.LLM])
	} else {
		text += ", with no LLM."
	}
	if r.Fallback != "" {
		text += " The sentence encoder could not be had, so this used n-gram vectors, which compare spelling and not meaning: " + r.Fallback
	}
	return text
}

// Learn handles jobs.Learn.
func (s *Service) Learn(ctx context.Context, job *jobs.Run) error {
	q := s.db.Read(ctx)
	last, err := lastRun(q, job.Project.ID)
	if last == nil || job.Project.Codebook.First().TickAll {
		return err
	}
	verdicts, err := q.CountLearnable(job.Project.ID)
	if err != nil || last.Codebook == job.Project.Codebook.Version && !last.outgrown(verdicts) {
		return err
	}
	return s.withSession(ctx, job.Project, job.Progress, func(n *session) error {
		_, err := n.relabel(ctx, true, false)
		return err
	})
}

// outgrown reports whether there are enough new verdicts to be worth a run's cost: one for every hundred examples
// to be learnt again or thousand items to be labelled again. However large the project, a doubling is enough,
// because verdicts alone say how far to trust an LLM.
func (r Run) outgrown(verdicts int) bool {
	const fewestToDouble = 200
	return verdicts-r.Verdicts >= min(r.Examples/100+r.Labelled/1000, max(r.Verdicts, fewestToDouble))
}

// relabel trains the local model and stores its suggestions. Retraining makes none for items that have none: they
// wait for the lead's next run, which may ask an LLM.
func (n *session) relabel(ctx context.Context, retraining, send bool) (run Run, err error) {
	q, p := n.db.Read(ctx), n.project
	run = Run{Retraining: retraining, Codebook: p.Codebook.Version, Encoder: n.embedder.encoder.Name(), Fallback: n.embedder.fallback,
		Stages: n.settings.stages(), Examples: n.knowledge.size, Sources: map[string]int{}}
	model, err := n.learn(ctx, &run)
	if err != nil {
		return run, err
	}
	total, err := q.CountItems(p.ID)
	if err != nil {
		return run, err
	}
	done := 0
	for w, err := range windows(q, p.ID) {
		if err != nil {
			return run, err
		}
		n.report("Labelling the items", int64(done), int64(total))
		read := map[corpus.ItemID]corpus.Item{}
		suggestions, err := model.Label(ctx, w.dialogues(func(line *store.Line, turn *engine.Turn) {
			done++
			read[line.ID] = line.Item
			turn.Wanted = !line.Shown && (line.Suggested || !retraining)
			turn.Opinions = opinions(p.Codebook, line, run.LLM)
			for _, o := range turn.Opinions {
				run.Sources[o.Source] += min(len(o.Candidates), 1)
			}
		}))
		if err != nil {
			return run, err
		}
		if err := n.keep(ctx, suggestions, read, &run); err != nil {
			return run, err
		}
	}
	run.At, run.Embedded = n.db.Now(), n.embedder.made
	return run, n.db.Write(ctx, func(tx *store.Tx) error {
		tx.Notify(p.ID, events.Items)
		if _, err := tx.AddJob(p.ID, jobs.Route, jobs.RouteParams{Send: send, Labelled: !retraining}); err != nil {
			return err
		}
		return tx.AddLabelRun(p.ID, run)
	})
}

// learn trains on the knowledge base and the verdicts.
func (n *session) learn(ctx context.Context, run *Run) (model *engine.Model, err error) {
	q, options := n.db.Read(ctx), engine.Options{Off: n.settings.off()}
	asked, err := readLedger(q, n.project.ID)
	if err != nil {
		return nil, err
	}
	run.LLM, run.Prompt, run.Usage = asked.Source, asked.Prompt, asked.Usage
	if options.WordNet, run.WordNet, err = n.translator(); err != nil {
		return nil, err
	}
	if options.WordNet == nil {
		run.Stages = slices.DeleteFunc(run.Stages, func(s Stage) bool { return s == WordNet })
	}
	if run.Verdicts, err = q.CountLearnable(n.project.ID); err != nil {
		return nil, err
	}
	var verdicts []engine.Dialogue
	if run.Verdicts > 0 {
		if verdicts, err = readVerdicts(q, n.project, run.LLM); err != nil {
			return nil, err
		}
	}
	return n.train(ctx, "Learning from the examples and verdicts", slices.Concat(n.knowledge.dialogues, verdicts), options)
}

// keep stores suggestions, but for those of items that a coder has started, or the lead corrected, since they were read.
func (n *session) keep(ctx context.Context, suggestions []corpus.Suggestion, read map[corpus.ItemID]corpus.Item, run *Run) error {
	// A small chunk keeps coders' saves quick, since each suggestion is about a kilobyte of JSON.
	const chunk = 200
	for some := range slices.Chunk(suggestions, chunk) {
		items := make([]corpus.ItemID, len(some))
		for i, s := range some {
			items[i] = s.Item
		}
		err := n.db.Write(ctx, func(tx *store.Tx) error {
			now, err := tx.Project(n.project.ID)
			if err != nil {
				return err
			}
			replaceable, err := tx.Replaceable(items)
			for _, s := range some {
				s.Code = now.Codebook.Successor(s.Code) // it may have been retired during the run
				if err != nil || s.Code == 0 || !replaceable[s.Item] {
					continue
				}
				var same bool
				if same, err = tx.Unchanged(read[s.Item]); !same {
					continue
				}
				if run.Encoder == encoder.NGrams {
					s.Source += " on n-gram vectors"
				}
				if run.Labelled++; s.Flagged {
					run.Flagged++
				}
				err = tx.PutSuggestion(n.project, s)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
