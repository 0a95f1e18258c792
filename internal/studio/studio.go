// Package studio wires the services to one data folder. The pages, the API and the command line all work through it.
package studio

import (
	"context"

	"tercet/internal/account"
	"tercet/internal/backup"
	"tercet/internal/browse"
	"tercet/internal/collect"
	"tercet/internal/erase"
	"tercet/internal/evaluate"
	"tercet/internal/export"
	"tercet/internal/generate"
	"tercet/internal/importer"
	"tercet/internal/jobs"
	"tercet/internal/project"
	"tercet/internal/rating"
	"tercet/internal/report"
	"tercet/internal/review"
	"tercet/internal/roster"
	"tercet/internal/store"
	"tercet/internal/suggest"
)

// Studio is every service, on one data folder.
type Studio struct {
	DB       *store.DB
	Jobs     *jobs.Runner
	Accounts *account.Service
	Browse   *browse.Service
	Projects *project.Service
	Review   *review.Service
	Ratings  *rating.Service
	Reports  *report.Service
	Suggest  *suggest.Service
	Roster   *roster.Service
	Importer *importer.Service
	Export   *export.Service
	Evaluate *evaluate.Service
	Generate *generate.Service
	Collect  *collect.Service
	Backups  *backup.Service
	Eraser   *erase.Service
}

// Open opens a data folder. Jobs run once someone calls Jobs.Serve or Jobs.Finish.
func Open(ctx context.Context, dir string) (*Studio, error) {
	db, err := store.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &Studio{DB: db, Jobs: jobs.NewRunner(db), Accounts: account.New(db), Projects: project.New(db), Review: review.New(db)}
	s.Reports = report.New(db, s.Review)
	s.Browse = browse.New(db, s.Review)
	s.Ratings = rating.New(db, s.Review)
	s.Jobs.Handle(jobs.Route, s.Review.Route)
	s.Suggest, s.Roster = suggest.New(db), roster.New(db)
	s.Jobs.Handle(roster.FindJob, s.Roster.FindInJob)
	s.Jobs.Handle(suggest.LabelJob, s.Suggest.Label)
	s.Jobs.Handle(suggest.CheckJob, s.Suggest.Check)
	s.Jobs.HandleApart(jobs.Learn, suggest.LabelJob, s.Suggest.Learn)
	s.Evaluate, s.Generate = evaluate.New(db, s.Jobs, s.Review, s.Suggest), generate.New(db, s.Jobs, s.Suggest)
	s.Importer = importer.New(db, s.Jobs)
	s.Export = export.New(db, s.Review, s.Importer)
	s.Collect = collect.New(db, s.Jobs, s.Importer)
	s.Backups = backup.New(db, s.Review, s.Importer)
	s.Eraser = erase.New(db, s.Importer, s.Backups)
	return s, nil
}

// Close closes the data folder.
func (s *Studio) Close() error {
	s.Reports.Close()
	return s.DB.Close()
}
