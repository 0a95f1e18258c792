// Package demo sets up two small studies to look around in. Their texts and labels are model-written, and their
// coders simulated.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tercet/internal/corpus"
	"tercet/internal/importer"
	"tercet/internal/review"
	"tercet/internal/route"
	"tercet/internal/simulate"
	"tercet/internal/studio"
	"tercet/internal/suggest"
	"tercet/kb"
)

//go:embed content
var content embed.FS

// A codebook is for one kind of talk, so the lesson and the thread are a project each.
var studies = []struct{ name, codebook, file, group string }{
	{"Demo lesson", "talkmoves", "lesson.csv", "Comparing fractions"},
	{"Demo comments", "iam", "comments.csv", "Comments on a science video"},
}

// The coders have each done a different share, so that the first one's next answers move the agreement and settle items.
var coders = []struct {
	name string
	done float64
}{{"Coder A", 0.55}, {"Coder B", 0.7}, {"Coder C", 0.85}}

const accuracy = 0.85

// shares has a larger audit than a real study would, since these corpora are tiny.
var shares = route.Shares{Review: 0.2, Audit: 0.35, AuditMax: 400}

// Build fills an empty studio, and returns the first project's lead and coders, who are in the second too. Finish
// runs a project's jobs.
func Build(ctx context.Context, s *studio.Studio, finish func(corpus.ProjectID) error) (people []corpus.Member, err error) {
	if err := os.CopyFS(s.DB.Dir, content); err != nil {
		return nil, fmt.Errorf("write the demo's files: %w", err)
	}
	for _, study := range studies {
		book, err := kb.Load(study.codebook)
		if err != nil {
			return nil, err
		}
		p, err := s.Projects.Create(ctx, corpus.User{Name: "demo"}, study.name, book)
		if err != nil {
			return nil, err
		}
		lead, _, err := s.Accounts.Add(ctx, corpus.Operator(p), corpus.User{Name: "Lead"}, corpus.Lead)
		if err != nil {
			return nil, err
		}
		file := importer.File{Name: study.group + ".csv", Path: filepath.Join(s.DB.Dir, "content", study.file)}
		if _, err := s.Importer.Import(ctx, lead, []importer.File{file}, importer.Options{}, nil); err != nil {
			return nil, err
		}
		if err := errors.Join(s.Suggest.Start(ctx, lead, suggest.Options{}), finish(p.ID)); err != nil {
			return nil, err
		}
		if err := errors.Join(s.Review.Send(ctx, lead, shares, review.Rules{Protocol: route.AllThree.ID}), finish(p.ID)); err != nil {
			return nil, err
		}
		team, err := code(ctx, s, lead)
		if err != nil {
			return nil, err
		}
		if people == nil {
			people = append(append(people, lead), team...)
		}
	}
	return people, nil
}

// code has the simulated coders do their shares. They split three ways on the first item, to give the lead a ruling to make.
func code(ctx context.Context, s *studio.Studio, lead corpus.Member) (team []corpus.Member, err error) {
	progress, err := s.Review.Progress(ctx, lead.Project)
	if err != nil {
		return nil, err
	}
	for i, c := range coders {
		coder, err := simulate.Hire(ctx, s, lead, c.name, accuracy)
		if err != nil {
			return nil, err
		}
		team = append(team, coder.Member)
		first, err := s.Review.Next(ctx, coder.Member)
		if err != nil {
			return nil, err
		}
		code := lead.Project.Codebook.First().Allowed(first.Item.Role)[i].ID
		err = s.Review.Save(ctx, coder.Member, review.Entry{Item: first.Item.Key, Key: "split", Action: corpus.Answered, Codes: []corpus.CodeID{code}})
		for n := 1; err == nil && float64(n) < c.done*float64(progress.Total()); n++ {
			_, err = coder.Step(ctx, s)
		}
		if err != nil {
			return nil, err
		}
	}
	return team, nil
}
