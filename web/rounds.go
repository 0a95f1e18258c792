package web

import (
	"tercet/internal/corpus"
	"tercet/internal/project"
	"tercet/internal/review"
	"tercet/templates"
)

func (s *Server) roundRoutes() {
	s.get(pages+"/rounds", Members, s.showRounds)
	s.get(pages+"/rounds/{round}", Members, s.showMeeting)
	s.post(pages+"/rounds/calibrate", Leads, s.calibrate)
	s.post(pages+"/rounds/screen", Leads, s.screen)
	s.post(pages+"/rounds/recode", Leads, s.recode)
	s.post(pages+"/rounds/{round}/recall", Leads, s.recallRound)
	s.post(pages+"/rounds/{round}/close", Leads, s.closeRound)
	s.post(pages+"/rounds/rule", Leads, s.addBoundaryRule)
}

func (s *Server) showRounds(c *call) (err error) {
	v := templates.RoundsData{Quotas: map[corpus.RoundID]map[corpus.CodeID]int{}}
	if v.Progress, err = s.Review.Progress(c.ctx, c.who.Project); err != nil {
		return err
	}
	if v.Recoding, err = s.Review.RecodingOffers(c.ctx, c.who.Project.ID); err != nil {
		return err
	}
	for _, r := range v.Progress.Rounds {
		// The counts would tell a coder what the screener has been answering.
		if r.Kind == corpus.ScreeningRound && !c.who.Codes {
			if v.Quotas[r.ID], err = s.Review.Quotas(c.ctx, r.Round); err != nil {
				return err
			}
		}
	}
	return c.render(templates.Rounds(c.page(), v))
}

func (s *Server) showMeeting(c *call) error {
	page, names := id[int](c, "page"), c.field("names") != ""
	m, err := s.Review.Meeting(c.ctx, c.who, id[corpus.RoundID](c, "round"), id[int](c, "confusion"), page, names)
	if err != nil {
		return err
	}
	return c.render(templates.Meeting(c.page(), m, page, names))
}

// started reports a round that has just been sent.
func (c *call) started(r review.Started, err error) error {
	if err != nil {
		return err
	}
	if r.Skipped > 0 {
		return c.done(c.url("/rounds"), "Sent %s as “%s”. The other %s are with the coders already, or take no code.",
			templates.Count(r.Sent, "item"), r.Round.Name, templates.Number(r.Skipped))
	}
	return c.done(c.url("/rounds"), "Sent %s as “%s”.", templates.Count(r.Sent, "item"), r.Round.Name)
}

func (s *Server) calibrate(c *call) error {
	n := &numbers{c: c}
	size := n.int("items", "the number of items", 0)
	if n.err != nil {
		return n.err
	}
	return c.started(s.Review.Calibrate(c.ctx, c.who, size))
}

func (s *Server) screen(c *call) error {
	n := &numbers{c: c}
	quota := n.int("quota", "the quota", 0)
	if n.err != nil {
		return n.err
	}
	return c.started(s.Review.Screen(c.ctx, c.who, id[corpus.UserID](c, "screener"), quota))
}

func (s *Server) recode(c *call) error {
	if c.field("keep") != "" {
		return c.after(s.Review.KeepAnswers(c.ctx, c.who, c.field("reason")))
	}
	return c.started(s.Review.Recode(c.ctx, c.who, c.field("reason")))
}

func (s *Server) recallRound(c *call) error {
	n, err := s.Review.RecallRound(c.ctx, c.who, id[corpus.RoundID](c, "round"))
	if err != nil {
		return err
	}
	return c.done(c.url("/rounds"), "Recalled %s that no coder had started.", templates.Count(n, "item"))
}

func (s *Server) closeRound(c *call) error {
	n, err := s.Review.CloseRound(c.ctx, c.who, id[corpus.RoundID](c, "round"))
	if err != nil {
		return err
	}
	return c.done(c.url("/rounds"), "Closed %s on the answers given so far. Items with fewer than two answers still wait.", templates.Count(n, "item"))
}

func (s *Server) addBoundaryRule(c *call) error {
	version, err := s.Projects.Revise(c.ctx, c.who, 0, project.AddRule(ids[corpus.CodeID](c, "code"), c.field("rule")))
	if err != nil {
		return err
	}
	return c.done(c.back(), "The rule is in version %d of the codebook, and on the coders' desks.", version)
}
