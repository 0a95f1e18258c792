package web

import (
	"tercet/internal/browse"
	"tercet/internal/corpus"
	"tercet/templates"
)

func (s *Server) correctionRoutes() {
	s.get(pages+"/corpus/reports", Leads, s.showErrorReports)
	s.get(pages+"/corpus/item", Readers, s.showItem)
	s.post(pages+"/corpus/role", Leads, s.setRole)
	s.correction("correct", "The correction is saved.", func(c *call, key string) error {
		turn, err := readTurn(c)
		if err != nil {
			return err
		}
		return s.Browse.Correct(c.ctx, c.who, key, turn)
	})
	s.correction("split", "The item is split.", func(c *call, key string) error {
		turn, err := readTurn(c)
		if err != nil {
			return err
		}
		return s.Browse.Split(c.ctx, c.who, key, turn)
	})
	s.correction("merge", "The items are merged.", func(c *call, key string) error { return s.Browse.Merge(c.ctx, c.who, key, c.field("next")) })
	s.correction("exclude", "The item is excluded.", func(c *call, key string) error { return s.Browse.Exclude(c.ctx, c.who, key) })
	s.correction("include", "The item is in the corpus again.", func(c *call, key string) error { return s.Browse.Include(c.ctx, c.who, key) })
	s.correction("dismiss", "The reports are closed.", func(c *call, key string) error { return s.Browse.Dismiss(c.ctx, c.who, key) })
}

// correction adds the route of a form on an item's page.
func (s *Server) correction(name, notice string, change func(c *call, key string) error) {
	s.post(pages+"/corpus/item/"+name, Leads, func(c *call) error {
		key := c.field("item")
		if err := change(c, key); err != nil {
			return err
		}
		return c.done(c.url("/corpus/item", "item", key), "%s", notice)
	})
}

func readTurn(c *call) (corpus.Turn, error) {
	role, err := browse.ParseRole(c.field("role"))
	return corpus.Turn{Speaker: c.field("speaker"), Role: role, Text: c.field("text")}, err
}

func (s *Server) showItem(c *call) error {
	d, err := s.Browse.Detail(c.ctx, c.who.Project.ID, c.field("item"))
	if err != nil {
		return err
	}
	reports, err := s.Browse.CountReports(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	return c.render(templates.ItemPage(c.page(), d, reports))
}

func (s *Server) showErrorReports(c *call) error {
	reports, err := s.Browse.Reports(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	return c.render(templates.ErrorReports(c.page(), reports))
}

func (s *Server) setRole(c *call) error {
	turn, err := readTurn(c)
	if err != nil {
		return err
	}
	n, err := s.Browse.SetRole(c.ctx, c.who, turn.Speaker, c.field("group"), turn.Role)
	if err != nil {
		return err
	}
	return c.done(c.back(), "Changed the role on %s.", templates.Count(n, "item"))
}
