package templates

import (
	"slices"

	"tercet/internal/browse"
	"tercet/internal/corpus"
	"tercet/internal/review"
	"tercet/internal/store"
)

// LabelView says whether a page shows labels, and whether the audit has begun to measure the machine's.
type LabelView struct{ Shown, Checked bool }

// asked is the value of the query field that keeps labels shown to a reader who codes.
func (v LabelView) asked(p Page) string { return flag(v.Shown && p.Who.Codes) }

// CorpusData is a page of the groups or, under a filter, of the items found.
type CorpusData struct {
	Filter  browse.Filter
	Mistake string
	Columns []string
	Reports int
	Labels  LabelView
	// Later is true on every page but the first.
	Later      bool
	Found      browse.Found
	GroupText  string
	Groups     []store.SizedGroup
	NextGroups corpus.GroupID
}

func (v CorpusData) searching() bool { return v.Filter != browse.Filter{} }

func (v CorpusData) count() string {
	count := Count(v.Found.Count, "item")
	if v.Found.Count > browse.CountLimit {
		count = "More than " + Count(browse.CountLimit, "item")
	}
	if v.Later {
		return count + " from here on"
	}
	return count
}

// TranscriptData is a page of a transcript, opened at the item keyed At, if any.
type TranscriptData struct {
	browse.Transcript
	At     string
	Labels LabelView
}

func (v TranscriptData) speakers() (names []string) {
	for _, line := range v.Lines {
		if line.Speaker != "" && !slices.Contains(names, line.Speaker) {
			names = append(names, line.Speaker)
		}
	}
	return names
}

// SendingData is a set of items that is about to be sent.
type SendingData struct {
	Filter browse.Filter
	Rules  review.Rules
	Plan   browse.Plan
}

// filterField is one part of a filter: its name in a query, its label, and its value.
type filterField struct{ name, label, value string }

func filterFields(f browse.Filter) []filterField {
	yes := map[bool]string{true: "yes"}
	fields := []filterField{{"text", "Text", f.Text}, {"group", "Group", f.Group}, {"speaker", "Speaker", f.Speaker},
		{"role", "Role", f.Role}, {"code", "Code", f.Code}, {"state", "State", string(f.State)},
		{"disagreement", "Coders disagree", yes[f.Disagreement]}, {"flagged", "Flagged", yes[f.Flagged]},
		{"min_entropy", "Entropy from", bound(f.MinEntropy)}, {"max_entropy", "Entropy up to", bound(f.MaxEntropy)},
		{"column", "Column", f.Column}, {"value", "Its value", f.Value}}
	return slices.DeleteFunc(fields, func(field filterField) bool { return field.value == "" })
}

// FilterQuery spells a filter for Page.URL, before any further names and values.
func FilterQuery(f browse.Filter, more ...any) (query []any) {
	for _, field := range filterFields(f) {
		query = append(query, field.name, field.value)
	}
	return append(query, more...)
}

func bound(x *float64) string {
	if x == nil {
		return ""
	}
	return decimal(*x)
}

// itemStates are the states that a search can ask for, with their names on pages.
var itemStates = [][2]string{{string(browse.Unsent), "not sent"}, {string(browse.Coding), "with coders"},
	{string(browse.Disputed), "waiting for the lead"}, {string(browse.Settled), "settled"}, {string(browse.Excluded), "excluded"}}

func itemStateName(state browse.State) string {
	for _, s := range itemStates {
		if s[0] == string(state) {
			return s[1]
		}
	}
	return "context only"
}

var itemRoles = [][2]string{{string(corpus.RoleTeacher), "teacher"}, {string(corpus.RoleStudent), "student"},
	{browse.UnknownRole, "unknown"}, {string(corpus.RoleContext), "context only"}}

func codeChoices(book *corpus.Codebook) (choices [][2]string) {
	for _, dim := range book.Dimensions {
		for _, code := range dim.Codes {
			name := browse.CodeName(book, dim, code)
			choices = append(choices, [2]string{name, name})
		}
	}
	return choices
}

// itemURL opens an item's transcript at it.
func (p Page) itemURL(key string) string { return p.URL("/corpus/transcript", "item", key) + "#here" }
