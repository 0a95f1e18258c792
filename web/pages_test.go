package web_test

import (
	"html"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/go-chi/chi/v5"

	"tercet/internal/corpus"
	"tercet/internal/route"
	"tercet/internal/studio/studiotest"
	"tercet/internal/testenv"
	"tercet/kb"
	"tercet/web/webtest"
)

// markup goes into every field that users fill. If it is ever taken for HTML, the page has an element <x-injected>.
const markup = `"'><x-injected>'); DROP TABLE items; --`

// busyStudy has something to show on every page.
func busyStudy(t *testing.T) *webtest.Site {
	book, err := kb.Load("iam")
	if err != nil {
		t.Fatal(err)
	}
	first := book.First()
	book.Name, first.Name, first.Codes[0].Name, first.Codes[0].Definition, first.Codes[0].Family = markup, markup, markup, markup, markup
	first.Codes[0].Examples[0].Text, first.Codes[0].Indicators[0].Name = markup, markup
	s := studiotest.NewWith(t, book, 2)
	s.Coders = append(s.Coders, s.Join(markup, corpus.Coder))
	items := append(s.AddTurns(markup, corpus.Turn{Speaker: markup, Text: markup}), s.AddLesson("lesson", 90)...)
	s.Script(items)
	s.Send(route.Shares{Review: 0.1, Audit: 0.6, AuditMax: 400}, route.AllThree)
	for i, coder := range s.Coders {
		s.Work(coder, func(it corpus.Item) corpus.CodeID {
			if it.Position <= 12 {
				return first.Codes[i].ID
			}
			return first.Codes[int(it.Position)%4].ID
		})
	}
	_, err = s.Review.Calibrate(t.Context(), s.Lead, 5)
	s.Must(err)
	disputes, err := s.Review.Disputes(t.Context(), s.Lead.Project.ID)
	s.Must(err)
	s.Must(s.Review.Remark(t.Context(), s.Coders[2], disputes[0], markup))
	s.Must(s.Review.Rule(t.Context(), s.Lead, disputes[1], []corpus.CodeID{first.Codes[0].ID}, markup))
	return webtest.Serve(t, s)
}

var href = regexp.MustCompile(`<a [^>]*href="(/[^"]*)"`)

// crawl follows links from some paths, and gives one address for each route that answers with a page.
func crawl(s *webtest.Site, c *webtest.Client, paths ...string) map[string]string {
	pages, tried := map[string]string{}, map[string]bool{}
	pattern := func(path string) string {
		u, err := url.Parse(path)
		s.Must(err)
		return s.Server.Handler.(chi.Routes).Find(chi.NewRouteContext(), http.MethodGet, u.Path)
	}
	for ; len(paths) > 0; paths = paths[1:] {
		// Some addresses are pages, or files, by their query.
		path, _, _ := strings.Cut(paths[0], "#")
		kind := pattern(path) + regexp.MustCompile(`=[^&]*|^[^?]*`).ReplaceAllString(path, "")
		if tried[kind] {
			continue
		}
		tried[kind] = true
		reply := c.Get(path).Want(200)
		if media := reply.Header.Get("Content-Type"); strings.Contains(media, "html") || strings.Contains(media, "svg") {
			reply.Lacks("<x-injected")
		}
		if !strings.Contains(reply.Header.Get("Content-Type"), "html") || reply.Header.Get("Content-Disposition") != "" {
			continue
		}
		if at := pattern(reply.Path); pages[at] == "" {
			pages[at] = reply.Path
		}
		for _, link := range href.FindAllStringSubmatch(reply.Body, -1) {
			paths = append(paths, html.UnescapeString(link[1]))
		}
	}
	return pages
}

func TestEveryLinkWorksAndMarkupStaysText(t *testing.T) {
	s := busyStudy(t)
	for _, m := range []corpus.Member{s.Lead, s.Join("viewer", corpus.Viewer), s.Coders[0]} {
		if pages := crawl(s, s.Client(m), "/", webtest.Project+"/rounds"); len(pages) < 6 {
			t.Errorf("%s reaches only %v", m.Name, pages)
		}
	}
	s.Client(s.Lead).Get(webtest.Project+"/corpus").Want(200, "&lt;x-injected&gt;")
}

// TestEveryPageIsAccessible runs axe-core, whose axe.min.js TERCET_AXE names, on every page in light and in dark.
func TestEveryPageIsAccessible(t *testing.T) {
	axe, err := os.ReadFile(os.Getenv("TERCET_AXE"))
	if err != nil {
		testenv.Missing(t, "axe-core in TERCET_AXE", err)
	}
	s := busyStudy(t)
	check := func(tab *webtest.Tab, name string) {
		webtest.Eval[chromedp.Void](tab, string(axe))
		for scheme, rules := range map[string]string{"light": "{}", "dark": `{runOnly: ["color-contrast", "link-in-text-block"]}`} {
			_, err := chromedp.Call(tab.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			s.Must(err)
			for _, violation := range webtest.Eval[[]string](tab, `axe.run(`+rules+`).then(r => r.violations
				.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html.slice(0, 200)))`) {
				t.Errorf("%s, %s: %s", name, scheme, violation)
			}
			tab.Shot("page" + regexp.MustCompile(`\W+`).ReplaceAllString(strings.TrimPrefix(name, "/p/{project}"), "-") + "-" + scheme)
		}
	}
	tab := s.Tab(s.Lead)
	pages := crawl(s, s.Client(s.Lead), "/", "/sign-in")
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		check(tab.Go(pages[name]), name)
	}
	tab = s.Tab(s.Coders[0]).Until(onScreen)
	check(tab, "/desk")
	check(tab.Keys("1zcd").See("You have coded"), "/desk/definitions")
	check(tab.Keys("?").See("Moving never codes"), "/desk/help")
	check(tab.Go(webtest.Project+"/desk/history"), "/desk/history")
}
