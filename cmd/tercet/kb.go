package main

import (
	"tercet/internal/importer"
	"tercet/internal/ingest"
)

type kbCmd struct {
	Add kbAddCmd `cmd:"" help:"Add labelled examples from files."`
}

type kbAddCmd struct{ fileFlags }

func (c *kbAddCmd) Run(e *env) error {
	return c.run(e, importer.Options{Purpose: ingest.PurposeExamples})
}
