package web

import (
	"tercet/internal/corpus"
	"tercet/internal/store"
	"tercet/templates"
)

func (s *Server) teamRoutes() {
	s.get(pages+"/team", Leads, s.showTeam)
	s.post(pages+"/team/invite", Leads, s.invite)
	s.post(pages+"/team/members/{user}", Leads, s.changeMember)
	s.post(pages+"/team/token", Leads, s.makeToken)
	s.post(pages+"/team/passes/{pass}/revoke", Leads, func(c *call) error {
		return c.after(s.Accounts.Revoke(c.ctx, c.who, id[store.PassID](c, "pass")))
	})
}

func (s *Server) showTeam(c *call) error {
	team, err := s.Accounts.Team(c.ctx, c.who.Project)
	if err != nil {
		return err
	}
	return c.render(templates.Team(c.page(), team, s.local(c.r)))
}

func (s *Server) invite(c *call) error {
	secret, err := s.Accounts.Invite(c.ctx, c.who, c.field("name"), corpus.Access(c.field("access")))
	if err != nil {
		return err
	}
	return c.tell(c.url("/team"), templates.Notice{Secret: c.link(secret),
		Text: "Send " + c.field("name") + " this link. It works once, and is not shown again."})
}

func (s *Server) changeMember(c *call) error {
	access, codes := corpus.Access(c.field("access")), false
	if access == templates.CodingLead {
		access, codes = corpus.Lead, true
	}
	user, remove := id[corpus.UserID](c, "user"), c.field("remove") != ""
	if err := s.Accounts.Change(c.ctx, c.who, user, access, codes, remove); err != nil {
		return err
	}
	if user == c.who.ID && (remove || access != corpus.Lead) {
		return c.redirect("/")
	}
	return c.done(c.url("/team"), "The team is changed.")
}

func (s *Server) makeToken(c *call) error {
	secret, err := s.Accounts.Token(c.ctx, c.who)
	if err != nil {
		return err
	}
	return c.tell(c.url("/team"), templates.Notice{Text: "This token acts as you in this project. It is not shown again.", Secret: secret})
}
