package export

import (
	"tercet/internal/corpus"
	"tercet/internal/store"
)

// study is one snapshot of a project, with the request that is being answered from it.
type study struct {
	Request
	q       *store.Queries
	project corpus.Project
	book    *corpus.Codebook
	members map[corpus.UserID]corpus.Member
	rounds  map[corpus.RoundID]corpus.Round
	// mask is nil unless pseudonyms were asked for.
	mask *mask
}

func readStudy(q *store.Queries, id corpus.ProjectID, r Request) (*study, error) {
	project, err := q.Project(id)
	if err != nil {
		return nil, err
	}
	members, err := q.Members(project)
	if err != nil {
		return nil, err
	}
	rounds, err := q.Rounds(id)
	if err != nil {
		return nil, err
	}
	s := &study{Request: r, q: q, project: project, book: project.Codebook,
		members: map[corpus.UserID]corpus.Member{0: corpus.Operator(project)}, rounds: map[corpus.RoundID]corpus.Round{}}
	if r.Pseudonyms {
		if s.mask, err = newMask(q, project, members); err != nil {
			return nil, err
		}
	}
	for _, m := range members {
		m.Name = s.mask.coder(m.User)
		s.members[m.ID] = m
	}
	for i, round := range rounds {
		round.Name = s.mask.roundName(round, i+1)
		s.rounds[round.ID] = round
	}
	return s, nil
}

func (s *study) table() (*table, error) {
	switch s.Scope {
	case Codebook:
		return &table{study: s}, nil
	case Judgments:
		return s.judgments(), nil
	case Suggestions:
		return s.suggestions(), nil
	}
	return s.items()
}

// suggested is the name of a machine's code, or of the code that it has since been merged into.
func (s *study) suggested(id int64) string {
	code := s.book.Code(corpus.CodeID(id))
	for code != nil && code.MergedInto != 0 {
		code = s.book.Code(code.MergedInto)
	}
	if code == nil {
		return ""
	}
	return code.Name
}

// sight says in words what a person had seen in a round. Tercet cannot know that of judgments made elsewhere.
func sight(round corpus.Round, seen corpus.Seen) string {
	if round.Kind == corpus.ImportedRound && seen == 0 {
		return "unknown"
	}
	return seen.String()
}

func isBlind(round corpus.Round, seen corpus.Seen) bool {
	return seen == 0 && round.Kind != corpus.ImportedRound
}

// seenWhenCounted is what a coder had seen at the answer that counts. A revision made after seeing more does not
// count, except in a recoding with the earlier answers in view.
func seenWhenCounted(round corpus.Round, s store.Sight) corpus.Seen {
	if round.Kind == corpus.RecodeRound && !round.Blind {
		return s.Latest
	}
	return s.First
}

// dimensionColumn names the column of a dimension's codes: "code" for the first, else by the dimension.
func (s *study) dimensionColumn(prefix string, d int) string {
	if d == 0 {
		return prefix + "code"
	}
	return prefix + s.book.Dimensions[d].Name
}
