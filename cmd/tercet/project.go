package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"tercet/internal/corpus"
	"tercet/kb"
)

type projectCmd struct {
	Create projectCreateCmd `cmd:"" help:"Create a project."`
	List   projectListCmd   `cmd:"" help:"List the projects."`
}

type projectCreateCmd struct {
	Name     string `arg:""`
	Codebook string `required:"" help:"talkmoves, iam, or a codebook's file." placeholder:"NAME|FILE"`
}

func (c *projectCreateCmd) Run(e *env) error {
	book, err := loadCodebook(c.Codebook)
	if err != nil {
		return err
	}
	s, err := e.open()
	if err != nil {
		return err
	}
	p, err := s.Projects.Create(e.ctx, corpus.Operator(corpus.Project{}).User, c.Name, book)
	if err == nil {
		say("Created the project %q.", p.Name)
	}
	return err
}

func loadCodebook(name string) (*corpus.Codebook, error) {
	if slices.Contains(kb.Names(), strings.ToLower(name)) {
		return kb.Load(strings.ToLower(name))
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("the codebook must be %s or a file: %w", strings.Join(kb.Names(), ", "), err)
	}
	book, err := kb.Parse(file)
	return book, errors.Join(err, file.Close())
}

type projectListCmd struct{}

func (*projectListCmd) Run(e *env) error {
	s, err := e.open()
	if err != nil {
		return err
	}
	projects, err := s.Projects.All(e.ctx)
	for _, p := range projects {
		fmt.Println(p.Name)
	}
	return err
}
