package review_test

import (
	"testing"
	"time"

	"tercet/internal/corpus"
	"tercet/internal/review"
	"tercet/internal/route"
	"tercet/internal/store"
	"tercet/internal/studio/studiotest"
)

// lapsed gives the first coder's answer to a review card that they fetched ahead, once the hold on it has run out.
func lapsed(t *testing.T) (*studiotest.Study, review.Entry) {
	s, _ := labelled(t, 3, 2)
	s.Send(reviewAll, route.AllThree)
	ahead := must(s.Review.Hand(t.Context(), s.Coders[0], 2))[1]
	e := entry(ahead, "late", "", corpus.Answered, s.Code("Share"))
	e.Stamp = must(s.Review.Cards(t.Context(), s.Coders[0], []corpus.ItemID{ahead.ID}, false))[0].Stamp(s.Lead.Project.Codebook)
	s.DB.Now = func() time.Time { return time.Now().Add(review.HoldTime) }
	must(s.Review.Recall(t.Context(), s.Lead))
	s.Send(reviewAll, route.AllThree)
	return s, e
}

func TestAnAnswerThatOutlastsItsHoldIsNotMarkedBlind(t *testing.T) {
	s, e := lapsed(t)
	e.Stamp = review.Stamp{}
	s.Must(s.Review.Save(t.Context(), s.Coders[0], e))
	if j := must(read(s).JudgmentKeyed(s.Lead.Project.ID, s.Coders[0].ID, e.Key)); j.Seen != corpus.SeenSuggestion {
		t.Fatalf("the answer had seen %s", j.Seen)
	}
}

func TestAnAnswerGivenBesideASuggestionNeverEntersTheAudit(t *testing.T) {
	for _, dealtAgain := range []bool{false, true} {
		s, e := lapsed(t)
		coder := s.Coders[0]
		must(s.Review.EnlargeAudit(t.Context(), s.Lead, 1))
		s.Finish()
		if dealtAgain {
			must(s.Review.Hand(t.Context(), coder, 2))
		}
		wantKind(t, s.Review.Save(t.Context(), coder, e), corpus.Conflict)
		if coded := s.Work(coder, always(s.Code("Share"))); len(coded) != 1 || coded[0].Key == e.Item {
			t.Fatalf("the coder was then given %+v", coded)
		}
	}
}

func TestAnAnswerCarriesTheCodebookThatItWasGivenUnder(t *testing.T) {
	s, e := lapsed(t)
	book := *s.Lead.Project.Codebook
	s.Must(s.DB.Write(t.Context(), func(tx *store.Tx) error { return tx.AddCodebook(s.Lead.Project.ID, &book, "test", "") }))
	s.Must(s.Review.Save(t.Context(), s.Coders[0], e))
	if j := must(read(s).JudgmentKeyed(s.Lead.Project.ID, s.Coders[0].ID, e.Key)); j.CodebookVersion != 1 {
		t.Fatalf("the answer carries version %d", j.CodebookVersion)
	}
}

func TestAClosedItemKeepsTheAnswersThatItWasClosedOn(t *testing.T) {
	s, items := labelled(t, 2, 1)
	s.Send(auditAll, route.AllThree)
	s.Answer(s.Coders[0], items[0], s.Code("Share"))
	key := s.Answer(s.Coders[1], items[0], s.Code("Explore"))
	must(s.Review.CloseRound(t.Context(), s.Lead, progress(s).Rounds[0].ID))
	wantKind(t, s.Review.Save(t.Context(), s.Coders[1], entry(items[0], "gone", key, corpus.Withdrawn)), corpus.Conflict)
	wantVerdict(t, s, items[0], "none")
}
