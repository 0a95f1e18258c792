package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"tercet/internal/browse"
	"tercet/internal/corpus"
	"tercet/internal/review"
	"tercet/templates"
)

func (s *Server) corpusRoutes() {
	s.get(pages+"/corpus", Readers, s.showCorpus)
	s.get(pages+"/corpus/transcript", Readers, s.showTranscript)
	s.get(pages+"/corpus/send", Leads, s.showSending)
	s.post(pages+"/corpus/send", Leads, s.sendFound)
	s.get(pages+"/corpus/columns", Leads, s.showDeskColumns)
	s.post(pages+"/corpus/columns", Leads, s.setDeskColumns)
	s.get(api+"/items", Readers, s.apiSearch)
	s.correctionRoutes()
}

// readFilter is the inverse of templates.FilterQuery.
func readFilter(c *call) (browse.Filter, error) {
	n := &numbers{c: c}
	entropy := func(name string) *float64 {
		if c.field(name) == "" {
			return nil
		}
		return new(n.float(name, "entropy", 0))
	}
	on := func(name string) bool { return !slices.Contains([]string{"", "0", "false"}, c.field(name)) }
	f := browse.Filter{Text: c.field("text"), Group: c.field("group"), Speaker: c.field("speaker"), Role: c.field("role"),
		Code: c.field("code"), Column: c.field("column"), Value: c.field("value"), State: browse.State(c.field("state")),
		Disagreement: on("disagreement"), Flagged: on("flagged"), MinEntropy: entropy("min_entropy"), MaxEntropy: entropy("max_entropy")}
	return f, n.err
}

// wantsLabels is true unless the reader codes and has not asked for them: seeing a label bars them from coding its
// item blind, which the mere reading of a transcript should not.
func (c *call) wantsLabels() bool { return !c.who.Codes || c.field("labels") != "" }

func (s *Server) showCorpus(c *call) (err error) {
	project := c.who.Project.ID
	v := templates.CorpusData{Later: c.field("after") != "", GroupText: c.field("groups")}
	if v.Filter, err = readFilter(c); err != nil {
		return err
	}
	if v.Columns, err = s.Browse.Columns(c.ctx, project); err != nil {
		return err
	}
	if v.Reports, err = s.Browse.CountReports(c.ctx, project); err != nil {
		return err
	}
	if v.Labels, err = s.labelling(c); err != nil {
		return err
	}
	if v.Filter == (browse.Filter{}) {
		v.Groups, v.NextGroups, err = s.Browse.Groups(c.ctx, project, v.GroupText, id[corpus.GroupID](c, "after"))
	} else {
		v.Found, err = s.Browse.Search(c.ctx, c.who, v.Filter, c.field("after"), v.Labels.Shown)
	}
	// The search form is not sent by script, so a mistake in it is shown above it, with what was typed.
	if kind := corpus.KindOf(err); kind == corpus.Invalid || kind == corpus.NotFound {
		v.Mistake = err.Error()
		return c.renderAs(statuses[kind], templates.Corpus(c.page(), v))
	}
	if err != nil {
		return err
	}
	return c.render(templates.Corpus(c.page(), v))
}

func (s *Server) labelling(c *call) (templates.LabelView, error) {
	checked, err := s.Reports.Checked(c.ctx, c.who.Project)
	return templates.LabelView{Shown: c.wantsLabels(), Checked: checked}, err
}

func (s *Server) showTranscript(c *call) (err error) {
	v := templates.TranscriptData{At: c.field("item")}
	if v.Labels, err = s.labelling(c); err != nil {
		return err
	}
	place := browse.Place{Group: c.field("group"), From: c.field("from"), At: v.At}
	if v.Transcript, err = s.Browse.Transcript(c.ctx, c.who, place, v.Labels.Shown); err != nil {
		return err
	}
	return c.render(templates.Transcript(c.page(), v))
}

func (s *Server) readSending(c *call) (v templates.SendingData, err error) {
	if v.Filter, err = readFilter(c); err != nil {
		return v, err
	}
	routing, err := s.Review.Routing(c.ctx, c.who.Project.ID)
	n := &numbers{c: c}
	v.Rules = readRules(n, routing.Rules)
	return v, cmp.Or(err, n.err)
}

func (s *Server) showSending(c *call) error {
	v, err := s.readSending(c)
	if err != nil {
		return err
	}
	if v.Plan, err = s.Browse.Plan(c.ctx, c.who, v.Filter, v.Rules); err != nil {
		return err
	}
	return c.render(templates.Sending(c.page(), v))
}

func (s *Server) sendFound(c *call) error {
	v, err := s.readSending(c)
	if err != nil {
		return err
	}
	// A lead who leaves the page must not be left with half a round.
	ctx := context.WithoutCancel(c.ctx)
	return c.started(s.Browse.Send(ctx, c.who, v.Filter, c.field("name"), c.field("show") != "suggestions", v.Rules))
}

func (s *Server) showDeskColumns(c *call) error {
	columns, err := s.Browse.Columns(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	desk, err := s.Review.DeskSettings(c.ctx, c.who.Project.ID)
	if err != nil {
		return err
	}
	columns = slices.Compact(slices.Sorted(slices.Values(append(columns, desk.Columns...))))
	return c.render(templates.DeskColumns(c.page(), columns, desk.Columns))
}

func (s *Server) setDeskColumns(c *call) error {
	columns := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.r.PostForm["column"]))), func(name string) bool { return name == "" })
	if err := s.Review.SetDeskSettings(c.ctx, c.who, review.DeskSettings{Columns: columns}); err != nil {
		return err
	}
	return c.done(c.url("/corpus/columns"), "Coders see %s with each new item.", templates.Count(len(columns), "column"))
}

type apiRow struct {
	apiItem
	Group   string        `json:"group"`
	Speaker string        `json:"speaker"`
	State   browse.State  `json:"state"`
	Code    string        `json:"code,omitempty"`
	Source  corpus.Source `json:"source,omitempty"`
}

func (s *Server) apiSearch(c *call) error {
	f, err := readFilter(c)
	if err != nil {
		return err
	}
	found, err := s.Browse.Search(c.ctx, c.who, f, c.field("after"), c.wantsLabels())
	if err != nil {
		return err
	}
	rows := make([]apiRow, len(found.Rows))
	for i, r := range found.Rows {
		rows[i] = apiRow{apiItem: apiItem{ID: r.Key, Text: r.Text, Role: r.Role}, Group: r.Group, Speaker: r.Speaker, State: r.State}
		rows[i].Code, rows[i].Source = r.Label(c.who.Project.Codebook)
	}
	return c.json(http.StatusOK, map[string]any{"items": rows, "next": found.Next})
}
