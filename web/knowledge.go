package web

import (
	"tercet/internal/corpus"
	"tercet/internal/store"
	"tercet/internal/suggest"
	"tercet/templates"
)

func (s *Server) knowledgeRoutes() {
	s.get(pages+"/knowledge", Leads, s.showKnowledge)
	s.post(pages+"/knowledge/add", Leads, func(c *call) error {
		if err := s.Suggest.AddExample(c.ctx, c.who, id[corpus.CodeID](c, "code"), c.field("before"), c.field("text")); err != nil {
			return err
		}
		return c.done(c.url("/knowledge"), "The example is added. It counts from the next run.")
	})
	s.post(pages+"/knowledge/{example}/correct", Leads, func(c *call) error {
		return c.after(s.Suggest.CorrectExample(c.ctx, c.who, id[store.ExampleID](c, "example"), id[corpus.CodeID](c, "code"), c.field("text")))
	})
	s.post(pages+"/knowledge/{example}/retire", Leads, func(c *call) error {
		return c.after(s.Suggest.RetireExample(c.ctx, c.who, id[store.ExampleID](c, "example"), c.field("restore") == ""))
	})
	s.post(pages+"/knowledge/promote", Leads, func(c *call) error {
		if err := s.Suggest.Promote(c.ctx, c.who, c.field("item")); err != nil {
			return err
		}
		return c.done(c.back(), "The verdict is now an example in the knowledge base.")
	})
	s.get(pages+"/knowledge/misplaced", Leads, s.showMisplaced)
	s.post(pages+"/knowledge/check", Leads, func(c *call) error { return c.after(s.Suggest.StartCheck(c.ctx, c.who)) })
}

func (s *Server) showKnowledge(c *call) (err error) {
	v := templates.KnowledgeData{Search: suggest.Search{Text: c.field("q"), Code: id[corpus.CodeID](c, "code"),
		State: store.ExampleState(c.field("state")), Page: id[int](c, "page")}}
	if v.Shelves, err = s.Suggest.Shelves(c.ctx, c.who.Project); err != nil {
		return err
	}
	if v.Examples, v.More, err = s.Suggest.Examples(c.ctx, c.who.Project, v.Search); err != nil {
		return err
	}
	if v.Examples, err = visibleExamples(c, v.Examples, func(e store.ListedExample) corpus.ItemID { return e.Item }); err != nil {
		return err
	}
	return c.render(templates.Knowledge(c.page(), v))
}

// visibleExamples passes promoted verdicts through the gate, and leaves out those that the reader may not see.
func visibleExamples[T any](c *call, examples []T, item func(T) corpus.ItemID) (visible []T, err error) {
	var promoted []corpus.ItemID
	for _, e := range examples {
		if item(e) != 0 {
			promoted = append(promoted, item(e))
		}
	}
	shown, err := c.s.Review.Look(c.ctx, c.who, corpus.SeenAnswers, promoted)
	for _, e := range examples {
		if item(e) == 0 || shown[item(e)] != 0 {
			visible = append(visible, e)
		}
	}
	return visible, err
}

func (s *Server) showMisplaced(c *call) error {
	misfits, err := s.Suggest.Misfits(c.ctx, c.who.Project)
	if err != nil {
		return err
	}
	if misfits.Worst, err = visibleExamples(c, misfits.Worst, func(m suggest.Misfit) corpus.ItemID { return m.Example.Item }); err != nil {
		return err
	}
	job, err := s.Jobs.Latest(c.ctx, c.who.Project.ID, suggest.CheckJob)
	if err != nil {
		return err
	}
	return c.render(templates.Misplaced(c.page(), misfits, job))
}
