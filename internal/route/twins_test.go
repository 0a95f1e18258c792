package route_test

import (
	"maps"
	"testing"

	"tercet/internal/corpus"
	"tercet/internal/route"
)

func TestTwinsStandWhereAuditItemsWould(t *testing.T) {
	selection := route.Shares{Review: 0.2}.Select([]route.Candidate{
		{Item: 10, Entropy: 0.9}, {Item: 20, Entropy: 0.5}, {Item: 30, Entropy: 0.5}, {Item: 40, Entropy: 0.2, Flagged: true},
	}, 10, route.Spent{})
	got := selection.Twins([]route.Candidate{
		{Item: 1, Entropy: 0.95}, {Item: 15, Entropy: 0.5}, {Item: 25, Entropy: 0.5}, {Item: 2, Entropy: 0.3}, {Item: 3, Entropy: 0.1, Flagged: true},
	})
	// Item 25 has the cutoff's entropy, but stands behind the last item sent.
	if want := (map[corpus.ItemID]corpus.ItemID{1: 10, 15: 20, 3: 40}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
