package web

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"tercet/internal/corpus"
	"tercet/internal/report"
	"tercet/templates"
)

// patience is how long this request waits for figures that read every item.
func (c *call) patience() report.Patience {
	switch {
	case c.field("figure") != "":
		return report.Exact
	case c.r.Header.Get("Tercet-Live") != "":
		return report.Live
	}
	return report.Opening
}

// figures renders a page, or sends the one of its panels that the request asks for as a file. About says what
// they were measured on.
func (c *call) figures(page templ.Component, panels []report.Panel, about string) error {
	name, format := c.field("figure"), c.field("format")
	if name == "" {
		return c.render(page)
	}
	i := slices.IndexFunc(panels, func(p report.Panel) bool { return p.ID == name })
	if i < 0 {
		return corpus.Errorf(corpus.NotFound, "there is no such figure now; open the page again")
	}
	body, contentType, err := panelFile(c.ctx, panels[i], format, c.who.Project.Name+". "+about)
	if err != nil {
		return err
	}
	return c.sendFile(name+"."+format, contentType, body)
}

// sendFile sends a small file, named after the project.
func (c *call) sendFile(name, contentType string, body []byte) error {
	c.attach(c.who.Project.Name+"-"+name, contentType)
	c.send(http.StatusOK, contentType, body)
	return nil
}

const csvType = "text/csv;charset=utf-8"

func panelFile(ctx context.Context, p report.Panel, format, about string) (body []byte, contentType string, err error) {
	switch format {
	case "csv":
		body, err = p.CSV()
		return body, csvType, err
	case "svg":
		var out bytes.Buffer
		err = templates.ChartFile(p, about).Render(ctx, &out)
		return out.Bytes(), "image/svg+xml", err
	}
	return nil, "", corpus.Errorf(corpus.Invalid, "a figure comes as svg or csv, not %q", format)
}

func (s *Server) setTargets(c *call) error {
	n := &numbers{c: c}
	targets := report.Targets{Kappa: n.float("kappa", "the target for κ", 0), Accuracy: n.percent("accuracy", "the target for accuracy", 0)}
	if n.err != nil {
		return n.err
	}
	return c.after(s.Reports.SetTargets(c.ctx, c.who, targets))
}
