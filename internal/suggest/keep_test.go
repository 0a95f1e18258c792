package suggest

import (
	"context"

	"tercet/internal/corpus"
)

// Keep stores a suggestion as a run does that read the item as it is given here.
func (s *Service) Keep(ctx context.Context, p corpus.Project, read corpus.Item, code corpus.CodeID) error {
	n := &session{Service: s, project: p}
	return n.keep(ctx, []corpus.Suggestion{{Item: read.ID, Code: code}}, map[corpus.ItemID]corpus.Turn{read.ID: read.Turn}, &Run{})
}
