package web

import (
	"net/http"

	"tercet/internal/corpus"
	"tercet/internal/report"
	"tercet/internal/store"
	"tercet/templates"
)

func (s *Server) resultRoutes() {
	s.get(pages+"/coders", Readers, s.showCoders)
	s.get(pages+"/machine", Readers, s.showMachine)
	s.post(pages+"/machine/send", Leads, s.reachTarget)
	s.get(pages+"/findings", Readers, s.showFindings)
	s.get(pages+"/findings/timeline", Readers, s.showTimeline)
	s.get(pages+"/findings/counts", Readers, s.downloadCounts)
	s.get(pages+"/methods", Readers, s.downloadMethods)
	s.get(api+"/report", Readers, s.apiReport)
}

func (s *Server) showCoders(c *call) error {
	progress, err := s.Review.Progress(c.ctx, c.who.Project)
	if err != nil {
		return err
	}
	panels, age, err := s.Reports.Coders(c.ctx, c.who.Project, c.patience())
	if err != nil {
		return err
	}
	return c.figures(templates.Coders(c.page(), progress, panels, age), panels, "")
}

func (s *Server) showMachine(c *call) error {
	m, err := s.Reports.Machine(c.ctx, c.who.Project, report.Scoring{Source: c.field("source"), Reference: c.field("reference") != ""}, c.patience())
	if err != nil {
		return err
	}
	return c.figures(templates.Machine(c.page(), m), m.Panels(), "")
}

func (s *Server) reachTarget(c *call) error {
	added, err := s.Reports.ReachTarget(c.ctx, c.who)
	if err != nil {
		return err
	}
	return c.done(c.url("/machine"), "Sending %s more to the coders.", templates.Count(added, "item"))
}

func (s *Server) showFindings(c *call) (err error) {
	v := templates.FindingsData{Ask: report.Inquiry{By: store.Split{Kind: store.SplitKind(c.field("by")), Column: c.field("column")},
		Dimension: id[corpus.DimensionID](c, "dimension"), Page: int(id[int32](c, "page"))}}
	if v.Findings, err = s.Reports.Findings(c.ctx, c.who, v.Ask, c.patience()); err != nil {
		return err
	}
	// Only the shares are live, and only they can be downloaded.
	if c.patience() == report.Opening {
		if v.Columns, err = s.Browse.Columns(c.ctx, c.who.Project.ID); err != nil {
			return err
		}
		if v.Groups, err = s.Projects.Groups(c.ctx, c.who.Project.ID); err != nil {
			return err
		}
	}
	return c.figures(templates.Findings(c.page(), v), v.Panels, v.Basis)
}

func (s *Server) showTimeline(c *call) error {
	group, dimension := c.field("group"), id[corpus.DimensionID](c, "dimension")
	timeline, err := s.Reports.Timeline(c.ctx, c.who, group, dimension)
	if err != nil {
		return err
	}
	groups, err := s.Projects.Groups(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	return c.figures(templates.Timeline(c.page(), groups, group, dimension, timeline), []report.Panel{timeline}, "")
}

func (s *Server) downloadCounts(c *call) error {
	table, err := s.Reports.Counts(c.ctx, c.who, store.SplitKind(c.field("by")))
	if err != nil {
		return err
	}
	return c.sendFile("by-"+c.field("by")+".csv", csvType, table)
}

func (s *Server) downloadMethods(c *call) error {
	m, err := s.Reports.Methods(c.ctx, c.who)
	if err != nil {
		return err
	}
	c.attach(m.Project+"-methods.html", "text/html")
	return c.render(templates.Methods(m))
}

func (s *Server) apiReport(c *call) error {
	m, err := s.Reports.Methods(c.ctx, c.who)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, m)
}
