package main

import "tercet/internal/suggest"

type suggestCmd struct {
	Project string `arg:""`
}

func (c *suggestCmd) Run(e *env) error {
	s, who, err := e.enter(c.Project)
	if err != nil {
		return err
	}
	if err := s.Suggest.Start(e.ctx, who, suggest.Options{Send: true}); err != nil {
		return err
	}
	return e.finish(who.Project.ID)
}
