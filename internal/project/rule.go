package project

import (
	"context"
	"slices"
	"strings"

	"tercet/internal/corpus"
	"tercet/internal/events"
	"tercet/internal/store"
)

// AddRule adds a boundary rule to the exclusions of some codes, and returns the codebook's new version.
func (s *Service) AddRule(ctx context.Context, who corpus.Member, codes []corpus.CodeID, rule string) (version int, err error) {
	if rule = strings.TrimSpace(rule); rule == "" || len(codes) == 0 {
		return 0, corpus.Errorf(corpus.Invalid, "write the rule, and tick the codes that it is about")
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		p, err := tx.Project(who.Project.ID)
		if err != nil {
			return err
		}
		book := *p.Codebook
		book.Dimensions = slices.Clone(book.Dimensions)
		for d := range book.Dimensions {
			dim := &book.Dimensions[d]
			dim.Codes = slices.Clone(dim.Codes)
			for _, id := range codes {
				if code := dim.Code(id); code != nil {
					code.Exclusions = append(slices.Clone(code.Exclusions), rule)
				}
			}
		}
		if err := book.Validate(); err != nil {
			return err
		}
		tx.Notify(p.ID, events.Codebook)
		if err := tx.AddCodebook(p.ID, &book, who.Name, "Boundary rule from a meeting"); err != nil {
			return err
		}
		version = book.Version
		return tx.Log(who, "added a boundary rule, as version %d of the codebook", version)
	})
	return version, err
}
