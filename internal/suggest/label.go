package suggest

import (
	"context"
	"errors"
	"fmt"

	"tercet/internal/corpus"
	"tercet/internal/encoder"
	"tercet/internal/jobs"
	"tercet/internal/llm"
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
	if r.Encoder != encoder.NGrams {
		text += fmt.Sprintf(" Embedded %d new texts.", r.Embedded)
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
