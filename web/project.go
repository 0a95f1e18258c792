package web

import (
	"net/http"
	"strings"

	"tercet/internal/corpus"
	"tercet/internal/project"
	"tercet/internal/store"
	"tercet/templates"
)

func (s *Server) projectRoutes() {
	s.get("/", SignedIn, s.listProjects)
	s.upload("/projects", SignedIn, formLimit, withFiles(s.createProject))
	s.post("/projects/take", Admins, s.takeProject)
	s.get(pages, Members, s.overview)
	s.get(pages+"/events", Members, s.events)
	s.get(pages+"/codes.css", Members, codeColours)
	s.get(pages+"/log", Leads, s.showLog)
	s.post(pages+"/jobs/{job}/pause", Leads, func(c *call) error {
		return c.after(s.Jobs.Pause(c.ctx, c.who.Project.ID, id[store.JobID](c, "job")))
	})
	s.post(pages+"/jobs/{job}/resume", Leads, func(c *call) error {
		return c.after(s.Jobs.Resume(c.ctx, c.who.Project.ID, id[store.JobID](c, "job")))
	})
}

// after goes back to the form's page, unless there was an error.
func (c *call) after(err error) error {
	if err != nil {
		return err
	}
	return c.redirect(c.back())
}

func (s *Server) listProjects(c *call) error {
	mine, err := s.Accounts.Projects(c.ctx, c.caller.User)
	if err != nil {
		return err
	}
	return c.render(templates.Projects(c.page(), mine))
}

func (s *Server) createProject(c *call, files map[string]upload) error {
	mine, err := s.Accounts.Projects(c.ctx, c.caller.User)
	if err != nil {
		return err
	}
	if !mine.MayCreate {
		return corpus.Errorf(corpus.Forbidden, "only administrators and leads can create a project")
	}
	book, unused, err := chosenCodebook(c, files["file"])
	if err != nil {
		return err
	}
	p, err := s.Projects.Create(c.ctx, c.caller.User, c.field("name"), book)
	if err != nil {
		return err
	}
	if len(unused) > 0 {
		return c.done(templates.ProjectURL(p.Name)+"/codebook", "These columns of the spreadsheet were not used: %.300s.", strings.Join(unused, ", "))
	}
	return c.redirect(templates.ProjectURL(p.Name))
}

func chosenCodebook(c *call, file upload) (book *corpus.Codebook, unused []string, err error) {
	switch name := c.field("codebook"); {
	case name == "typed":
		return project.Start{Typed: c.field("codes")}.Codebook()
	case name != "file":
		return project.Start{Builtin: name}.Codebook()
	case file.path == "":
		return nil, nil, corpus.Errorf(corpus.Invalid, "choose the codebook's file")
	}
	return project.Start{Path: file.path, File: file.name}.Codebook()
}

func (s *Server) takeProject(c *call) error {
	if err := s.Accounts.TakeLead(c.ctx, c.caller.User, c.field("name")); err != nil {
		return err
	}
	return c.redirect(templates.ProjectURL(c.field("name")))
}

func (s *Server) overview(c *call) (err error) {
	if c.who.Access == corpus.Coder {
		return c.redirect(c.url("/desk"))
	}
	var v templates.OverviewData
	if v.Size, err = s.Projects.Size(c.ctx, c.who.Project.ID); err != nil {
		return err
	}
	if v.Progress, err = s.Review.Progress(c.ctx, c.who.Project); err != nil {
		return err
	}
	if v.Jobs, err = s.Jobs.Active(c.ctx, c.who.Project.ID); err != nil {
		return err
	}
	if v.Recoding, err = s.Review.RecodingOffers(c.ctx, c.who.Project.ID); err != nil {
		return err
	}
	if v.Headline, err = s.Reports.Headline(c.ctx, c.who.Project); err != nil {
		return err
	}
	if v.Reports, err = s.Browse.CountReports(c.ctx, c.who.Project.ID); err != nil {
		return err
	}
	return c.render(templates.Overview(c.page(), v))
}

func codeColours(c *call) error {
	c.w.Header().Set("Cache-Control", "private, max-age=86400") // the address holds a checksum
	c.send(http.StatusOK, "text/css; charset=utf-8", []byte(templates.CodeColours(c.who.Project.Codebook)))
	return nil
}

func (s *Server) showLog(c *call) error {
	page := int(id[int32](c, "page"))
	entries, more, err := s.Projects.Log(c.ctx, c.who.Project.ID, page)
	if err != nil {
		return err
	}
	return c.render(templates.Log(c.page(), entries, page, more))
}
