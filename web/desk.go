package web

import (
	"net/http"
	"slices"
	"time"

	"tercet/internal/corpus"
	"tercet/internal/review"
	"tercet/internal/route"
	"tercet/internal/store"
	"tercet/templates"
)

const (
	// handSize is the item on screen and those fetched ahead, which a coder can go through with no connection.
	handSize = 8
	// pastSize is how many earlier items come with a request to go back.
	pastSize    = 10
	historyPage = 50
	maxEntries  = 200
)

func (s *Server) deskRoutes() {
	s.get(pages+"/desk", Coders, func(c *call) error { return c.render(templates.Desk(c.page(), s.cookie, c.field("item"))) })
	s.post(pages+"/desk/sync", Coders, s.syncDesk)
	s.post(pages+"/desk/peek", Coders, s.peek)
	s.post(pages+"/desk/take-back", Coders, func(c *call) error {
		if err := s.Review.TakeBack(c.ctx, c.who); err != nil {
			return err
		}
		return c.redirect(c.url("/desk"))
	})
	s.get(pages+"/desk/history", Coders, s.history)
}

// The desk's actions that are no judgments: putting an item aside, and reporting an error in it.
const later, reported corpus.Action = "later", "reported"

type deskEntry struct {
	Item, Key, Replaces string
	Action              corpus.Action
	Codes               []corpus.CodeID
	Indicator, Note     string
	Milliseconds        int64
	Stamp               review.Stamp
	// Kind is what a report says is wrong.
	Kind store.ErrorKind
}

type deskRequest struct {
	// Entries are applied in order.
	Entries []deskEntry
	// Have gives, by item, the stamps of the unanswered cards that the desk has already.
	Have map[string]review.Stamp
	// Past, unless nil, asks for answered items, from this far back. Open asks for one particular item.
	Past     *int
	Open     string
	Standing bool
}

type deskCard struct {
	ID    string       `json:"id"`
	HTML  string       `json:"html"`
	Stamp review.Stamp `json:"stamp"`
	// The coder's standing judgment, if any.
	Key       string          `json:"key"`
	Action    corpus.Action   `json:"action"`
	Codes     []corpus.CodeID `json:"codes"`
	Indicator string          `json:"indicator"`
}

type deskReply struct {
	// Refused gives, by key, why an entry was not stored. All the others were.
	Refused  map[string]string `json:"refused"`
	Hand     []string          `json:"hand"`
	Cards    []deskCard        `json:"cards"`
	Past     []deskCard        `json:"past"`
	Standing *review.Standing  `json:"standing"`
	Empty    string            `json:"empty"`
	Codebook int               `json:"codebook"`
}

// syncDesk stores what a coder has done, in order, and tops up their hand.
func (s *Server) syncDesk(c *call) error {
	var req deskRequest
	if err := c.decode(&req); err != nil {
		return err
	}
	if len(req.Entries) > maxEntries {
		return corpus.Errorf(corpus.TooLarge, "send at most %d answers at once", maxEntries)
	}
	reply := deskReply{Refused: map[string]string{}, Hand: []string{}, Codebook: c.who.Project.Codebook.Version}
	for _, e := range req.Entries {
		switch err := s.apply(c, e); {
		case err == nil:
		case slices.Contains([]corpus.Kind{corpus.Invalid, corpus.Conflict, corpus.NotFound, corpus.TooLarge}, corpus.KindOf(err)),
			e.Action == reported && corpus.KindOf(err) == corpus.Forbidden: // the item has left the desk
			reply.Refused[e.Key] = err.Error()
		default:
			return err // the desk keeps them all, and tries again
		}
	}
	if err := s.dealCards(c, req, &reply); err != nil {
		return err
	}
	if err := s.pastCards(c, req, &reply); err != nil {
		return err
	}
	if req.Standing || len(reply.Hand) < handSize {
		standing, err := s.Review.Standing(c.ctx, c.who)
		if err != nil {
			return err
		}
		reply.Standing = &standing
		if reply.Empty, err = c.html(templates.EmptyDesk(templates.Page{Who: c.who}, standing)); err != nil {
			return err
		}
	}
	return c.json(http.StatusOK, reply)
}

func (s *Server) apply(c *call, e deskEntry) error {
	switch e.Action {
	case later:
		return s.Review.PutAside(c.ctx, c.who, e.Item)
	case reported:
		return s.Browse.Report(c.ctx, c.who, e.Item, e.Kind, e.Note)
	}
	return s.Review.Save(c.ctx, c.who, review.Entry{Item: e.Item, Key: e.Key, Replaces: e.Replaces, Action: e.Action,
		Codes: e.Codes, Indicator: e.Indicator, Note: e.Note, Stamp: e.Stamp, Spent: time.Duration(e.Milliseconds) * time.Millisecond})
}

func (s *Server) dealCards(c *call, req deskRequest, reply *deskReply) error {
	hand, err := s.Review.Hand(c.ctx, c.who, handSize)
	if err != nil {
		return err
	}
	var held, missing []corpus.ItemID
	for _, item := range hand {
		held, reply.Hand = append(held, item.ID), append(reply.Hand, item.Key)
	}
	cards, err := s.Review.Cards(c.ctx, c.who, held, false)
	if err != nil {
		return err
	}
	for _, card := range cards {
		if req.Have[card.Item.Key] != card.Stamp(c.who.Project.Codebook) {
			missing = append(missing, card.Item.ID)
		}
	}
	reply.Cards, err = s.deskCards(c, missing)
	return err
}

func (s *Server) pastCards(c *call, req deskRequest, reply *deskReply) (err error) {
	var items []corpus.ItemID
	if req.Open != "" {
		item, err := s.Projects.Item(c.ctx, c.who.Project.ID, req.Open)
		if err != nil && corpus.KindOf(err) != corpus.NotFound {
			return err
		}
		items = append(items, item.ID)
	} else if req.Past != nil {
		if items, err = s.Review.History(c.ctx, c.who, max(*req.Past, 0), pastSize, route.Answered, route.Declined); err != nil {
			return err
		}
	}
	reply.Past, err = s.deskCards(c, items)
	return err
}

func (s *Server) deskCards(c *call, items []corpus.ItemID) ([]deskCard, error) {
	out := []deskCard{}
	if len(items) == 0 {
		return out, nil
	}
	cards, err := s.Review.Cards(c.ctx, c.who, items, true)
	for _, card := range cards {
		d := deskCard{ID: card.Item.Key, Stamp: card.Stamp(c.who.Project.Codebook), Codes: []corpus.CodeID{}}
		if d.HTML, err = c.html(templates.DeskCard(templates.Page{Who: c.who}, card)); err != nil {
			return nil, err
		}
		if j := card.Mine; j != nil {
			d.Key, d.Action, d.Indicator = j.Key, j.Action, j.Indicator
			d.Codes = append(d.Codes, c.who.Project.Codebook.Chosen(j.Answer)...)
		}
		out = append(out, d)
	}
	return out, err
}

func (s *Server) peek(c *call) error {
	var req struct{ Item string }
	if err := c.decode(&req); err != nil {
		return err
	}
	suggestion, err := s.Review.Peek(c.ctx, c.who, req.Item)
	if err != nil {
		return err
	}
	html, err := c.html(templates.SuggestionPanel(c.who.Project.Codebook, suggestion))
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, map[string]string{"html": html})
}

func (s *Server) history(c *call) error {
	v := templates.HistoryData{State: route.SeatState(c.field("show")), Page: id[int](c, "page")}
	if v.State != route.Later && v.State != route.Declined {
		v.State = route.Answered
	}
	items, err := s.Review.History(c.ctx, c.who, v.Page*historyPage, historyPage+1, v.State)
	if err != nil {
		return err
	}
	v.More = len(items) > historyPage
	if v.Cards, err = s.Review.Cards(c.ctx, c.who, items[:min(len(items), historyPage)], false); err != nil {
		return err
	}
	if v.Standing, err = s.Review.Standing(c.ctx, c.who); err != nil {
		return err
	}
	return c.render(templates.History(c.page(), v))
}
