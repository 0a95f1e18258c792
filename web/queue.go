package web

import (
	"cmp"
	"time"

	"tercet/internal/corpus"
	"tercet/internal/jobs"
	"tercet/internal/review"
	"tercet/internal/route"
	"tercet/templates"
)

func (s *Server) queueRoutes() {
	s.get(pages+"/queue", Leads, s.showQueue)
	s.post(pages+"/queue/send", Leads, s.sendQueue)
	s.post(pages+"/queue/recall", Leads, s.recallQueue)
	s.post(pages+"/queue/audit", Leads, s.enlargeAudit)
	s.get(pages+"/queue/coders", Leads, s.showNamedCoders)
	s.post(pages+"/queue/coders", Leads, s.nameCoders)
}

// readRules takes a protocol from the form, and what is missing from stored.
func readRules(n *numbers, stored review.Rules) review.Rules {
	return review.Rules{Protocol: cmp.Or(n.c.field("protocol"), stored.Protocol), Double: n.percent("double", "the share coded twice", stored.Double)}
}

// forecast works out the plan in the form, or the stored one if the form has not been sent.
func (s *Server) forecast(c *call) (v templates.QueueData, err error) {
	if v.Routing, err = s.Review.Routing(c.ctx, c.who.Project.ID); err != nil {
		return v, err
	}
	n, stored := &numbers{c: c}, v.Routing
	shares := route.Shares{
		Review:   n.percent("review", "the share by entropy", stored.Review),
		Audit:    n.percent("audit", "the audit's share", stored.Audit),
		AuditMax: n.int("audit_max", "the audit's limit", stored.AuditMax),
		Budget:   stored.Budget,
	}
	if c.field("protocol") != "" {
		shares.Budget = n.int("budget", "the limit on items", 0)
	}
	v.Rules, v.Hours = readRules(n, stored.Rules), n.float("hours", "the limit on hours", 0)
	if n.err != nil {
		return v, n.err
	}
	v.Forecast, err = s.Review.Forecast(c.ctx, c.who, shares, v.Rules, time.Duration(min(v.Hours, 1e5)*float64(time.Hour)))
	return v, err
}

func (s *Server) showQueue(c *call) error {
	v, err := s.forecast(c)
	if err != nil {
		return err
	}
	if v.Progress, err = s.Review.Progress(c.ctx, c.who.Project); err != nil {
		return err
	}
	if v.Job, err = s.Jobs.Latest(c.ctx, c.who.Project.ID, jobs.Route); err != nil {
		return err
	}
	return c.render(templates.Queue(c.page(), v))
}

func (s *Server) sendQueue(c *call) error {
	v, err := s.forecast(c)
	if err != nil {
		return err
	}
	if err := s.Review.Send(c.ctx, c.who, v.Forecast.Shares, v.Rules); err != nil {
		return err
	}
	return c.done(c.url(""), "%s go to the coders.", templates.Count(v.Forecast.Sent(), "item"))
}

func (s *Server) recallQueue(c *call) error {
	n, err := s.Review.Recall(c.ctx, c.who)
	if err != nil {
		return err
	}
	return c.done(c.url("/queue"), "Recalled %s that no coder had started.", templates.Count(n, "item"))
}

func (s *Server) enlargeAudit(c *call) error {
	n := &numbers{c: c}
	size := n.int("items", "the number of items", 0)
	if n.err != nil {
		return n.err
	}
	added, err := s.Review.EnlargeAudit(c.ctx, c.who, size)
	if err != nil {
		return err
	}
	return c.done(c.back(), "Added %s to the audit.", templates.Count(added, "item"))
}

func (s *Server) showNamedCoders(c *call) error {
	groups, err := s.Projects.Groups(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	team, err := s.Accounts.Team(c.ctx, c.who.Project)
	if err != nil {
		return err
	}
	return c.render(templates.NamedCoders(c.page(), groups, team.Members, id[int](c, "page")))
}

func (s *Server) nameCoders(c *call) error {
	groups, coders := ids[corpus.GroupID](c, "group"), ids[corpus.UserID](c, "coder")
	if len(groups) != len(coders) {
		return corpus.Errorf(corpus.Invalid, "every group needs a choice of coder")
	}
	named := map[corpus.GroupID]corpus.UserID{}
	for i, group := range groups {
		named[group] = coders[i]
	}
	if err := s.Review.NameCoders(c.ctx, c.who, named); err != nil {
		return err
	}
	return c.done(c.back(), "The coders are named.")
}
