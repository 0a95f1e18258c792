package review_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"tercet/internal/corpus"
	"tercet/internal/jobs"
	"tercet/internal/review"
	"tercet/internal/route"
	"tercet/internal/store"
	"tercet/internal/studio/studiotest"
)

func entry(item corpus.Item, key, replaces string, action corpus.Action, codes ...corpus.CodeID) review.Entry {
	return review.Entry{Item: item.Key, Key: key, Replaces: replaces, Action: action, Codes: codes}
}

// counted gives the patterns of a study's only round.
func counted(s *studiotest.Study) []store.PatternCount {
	return must(read(s).Patterns(progress(s).Rounds[0].ID, corpus.QuestionID(s.Lead.Project.Codebook.First().ID)))
}

func verdictOf(s *studiotest.Study, item corpus.Item) string {
	v := must(read(s).Verdict(item.ID))
	if v == nil {
		return "none"
	}
	book := must(read(s).Project(s.Lead.Project.ID)).Codebook
	return book.Spell(v.Answer, book.First()) + " " + string(v.Source)
}

func wantVerdict(t *testing.T, s *studiotest.Study, item corpus.Item, want string) {
	t.Helper()
	if got := verdictOf(s, item); got != want {
		t.Fatalf("the verdict is %q, want %q", got, want)
	}
}

func TestARevisionIsNoSecondVoteAndAgreementFollowsIt(t *testing.T) {
	s, items := labelled(t, 3, 1)
	s.Send(auditAll, route.AllThree)
	share, explore := s.Code("Share"), s.Code("Explore")
	key := s.Answer(s.Coders[0], items[0], explore)
	s.Answer(s.Coders[1], items[0], share)
	wantKind(t, s.Review.Save(t.Context(), s.Coders[0], entry(items[0], "again", "", corpus.Answered, share)), corpus.Conflict)
	s.Must(s.Review.Save(t.Context(), s.Coders[0], entry(items[0], "revised", key, corpus.Answered, share)))
	wantKind(t, s.Review.Save(t.Context(), s.Coders[0], entry(items[0], "stale", key, corpus.Answered, explore)), corpus.Conflict)
	wantVerdict(t, s, items[0], "none")
	want := store.Pattern{{int64(s.Coders[0].ID), int64(share)}, {int64(s.Coders[1].ID), int64(share)}}
	if got := counted(s); len(got) != 1 || got[0].N != 1 || !slices.Equal(got[0].Pattern, want) {
		t.Fatalf("agreement counts %v", got)
	}
}

func TestARevisionAfterARevealLeavesTheBlindAnswer(t *testing.T) {
	s, items := labelled(t, 3, 1)
	s.Send(auditAll, route.AllThree)
	coder, item := s.Coders[0], s.Next(s.Coders[0]).Item
	_, err := s.Review.Peek(t.Context(), coder, item.Key)
	wantKind(t, err, corpus.Forbidden)
	key := s.Answer(coder, item, s.Code("Explore"))
	must(s.Review.Peek(t.Context(), coder, item.Key))
	wantKind(t, s.Review.Save(t.Context(), coder, entry(item, "gone", key, corpus.Withdrawn)), corpus.Conflict)
	s.Must(s.Review.Save(t.Context(), coder, entry(item, "swayed", key, corpus.Answered, s.Code("NonKC"))))
	s.Answer(s.Coders[1], item, s.Code("Explore"))
	s.Answer(s.Coders[2], item, s.Code("NonKC"))
	wantVerdict(t, s, items[0], "Explore majority")
	if j := must(read(s).JudgmentKeyed(coder.Project.ID, coder.ID, "swayed")); j.Seen != corpus.SeenSuggestion {
		t.Fatalf("the revision had seen %s", j.Seen)
	}
}

func TestAnEmptyQueueSaysWhetherWorkIsHeldAndHoldsExpire(t *testing.T) {
	s, items := labelled(t, 4, 1)
	s.Send(reviewAll, route.AllThree)
	for _, coder := range s.Coders[:3] {
		s.Next(coder)
	}
	s.Answer(s.Coders[0], items[0], s.Code("Share"))
	s.Answer(s.Coders[1], items[0], s.Code("Share"))
	idle := s.Coders[3]
	if st := must(s.Review.Standing(t.Context(), idle)); s.Next(idle) != nil || st.HeldByOthers != 1 {
		t.Fatalf("%+v", st)
	}
	s.DB.Now = func() time.Time { return time.Now().Add(review.HoldTime) }
	if s.Next(idle) == nil {
		t.Fatal("the hold did not expire")
	}
	wantKind(t, s.Review.Save(t.Context(), s.Coders[2], entry(items[0], "late", "", corpus.Answered, s.Code("Share"))), corpus.Conflict)
	s.Answer(idle, items[0], s.Code("Share"))
	if st := must(s.Review.Standing(t.Context(), s.Coders[2])); st != (review.Standing{}) {
		t.Fatalf("with the work done: %+v", st)
	}
}

func TestRemovingACoderFreesTheirItemsAndKeepsTheirJudgments(t *testing.T) {
	s, _ := labelled(t, 4, 2)
	s.Send(reviewAll, route.AllThree)
	leaver := s.Coders[0]
	hand := must(s.Review.Hand(t.Context(), leaver, 2))
	s.Answer(leaver, hand[0], s.Code("Explore"))
	s.Must(s.Accounts.Change(t.Context(), s.Lead, leaver.ID, corpus.Coder, true, true))
	wantKind(t, s.Review.Save(t.Context(), leaver, entry(hand[1], "after", "", corpus.Answered, s.Code("Share"))), corpus.Forbidden)
	for _, coder := range s.Coders[1:] {
		s.Work(coder, always(s.Code("Share")))
	}
	wantVerdict(t, s, hand[0], "Share majority")
	wantVerdict(t, s, hand[1], "Share unanimous")
}

func TestLaterDecliningAndNoneAreThreeThings(t *testing.T) {
	s := studiotest.New(t, "talkmoves", 3)
	items := s.AddLesson("lesson", 3)
	must(s.Review.SendItems(t.Context(), s.Lead, "All", []corpus.ItemID{items[0].ID, items[1].ID, items[2].ID}, true, threeCoders))
	for _, coder := range s.Coders {
		s.Must(s.Review.PutAside(t.Context(), coder, s.Next(coder).Item.Key))
		s.Must(s.Review.Save(t.Context(), coder, entry(s.Next(coder).Item, "declined", "", corpus.Declined)))
		s.Work(coder, always(s.Code("None")))
	}
	wantVerdict(t, s, items[2], "None unanimous")
	if disputes := must(s.Review.Disputes(t.Context(), s.Lead.Project.ID)); !slices.Equal(disputes, []string{items[1].Key}) || progress(s).Stranded != 1 {
		t.Fatalf("disputes %v", disputes)
	}
	for _, coder := range s.Coders {
		if aside := must(s.Review.History(t.Context(), coder, 0, 10, route.Later)); !slices.Equal(aside, []corpus.ItemID{items[0].ID}) {
			t.Fatalf("put aside: %v", aside)
		}
		s.Must(s.Review.TakeBack(t.Context(), coder))
		s.Work(coder, always(s.Code("Restating")))
	}
	s.Must(s.Review.Rule(t.Context(), s.Lead, items[1].Key, []corpus.CodeID{s.Code("None")}, "Inaudible"))
	if p := progress(s); p.Settled != 3 {
		t.Fatalf("the round did not close: %+v", p)
	}
}

func TestWithdrawingReopensThePlace(t *testing.T) {
	s, items := labelled(t, 4, 1)
	s.Send(reviewAll, route.AllThree)
	var key string
	for _, coder := range s.Coders[:3] {
		key = s.Answer(coder, items[0], s.Code("Share"))
	}
	s.Must(s.Review.Save(t.Context(), s.Coders[2], entry(items[0], "gone", key, corpus.Withdrawn)))
	wantVerdict(t, s, items[0], "none")
	s.Work(s.Coders[3], always(s.Code("Explore")))
	wantVerdict(t, s, items[0], "Share majority")
}

func TestPrefetchingRevealsNothing(t *testing.T) {
	s, _ := labelled(t, 3, 3)
	s.Send(reviewAll, route.AllThree)
	coder := s.Coders[0]
	for i, item := range must(s.Review.Hand(t.Context(), coder, 3)) {
		if seen := must(read(s).Seen(coder.Project.ID, coder.ID, item.ID)); (seen != 0) != (i == 0) {
			t.Errorf("of item %d in the hand, the coder has seen %s", i, seen)
		}
	}
}

func TestATieBreakEntersNoAgreement(t *testing.T) {
	s, items := labelled(t, 3, 1)
	s.Send(reviewAll, route.ThirdOnSplit)
	for i, name := range []string{"Share", "Explore", "Explore"} {
		s.Work(s.Coders[i], always(s.Code(name)))
	}
	wantVerdict(t, s, items[0], "Explore majority")
	if got := counted(s); len(got) != 1 || len(got[0].Pattern) != 2 {
		t.Fatalf("agreement counts %v", got)
	}
}

func TestAdjudication(t *testing.T) {
	s, items := labelled(t, 3, 1)
	s.Send(auditAll, route.AllThree)
	item, ctx := items[0], t.Context()
	wantKind(t, s.Review.Rule(ctx, s.Lead, item.Key, []corpus.CodeID{s.Code("Share")}, "Too early"), corpus.Conflict)
	for i, name := range []string{"Integrate", "Explore", "Share"} {
		_, err := s.Review.Case(ctx, s.Coders[0], item.Key, false)
		wantKind(t, err, corpus.Forbidden)
		s.Work(s.Coders[i], always(s.Code(name)))
	}
	hidden, named := must(s.Review.Case(ctx, s.Lead, item.Key, false)), must(s.Review.Case(ctx, s.Lead, item.Key, true))
	if hidden.Suggestion != nil || hidden.Given[0].Name != "" || named.Given[0].Name != "coder3" || must(s.Review.Case(ctx, s.Coders[0], item.Key, true)).Given[0].Name != "" {
		t.Fatalf("hidden %+v, named %+v", hidden, named.Given)
	}
	if shown := must(s.Review.Look(ctx, s.Lead, review.Everything, []corpus.ItemID{item.ID})); shown[item.ID] != corpus.SeenAnswers {
		t.Fatalf("on other pages the adjudicator is shown %s", shown[item.ID])
	}
	wantKind(t, s.Review.Rule(ctx, s.Lead, item.Key, []corpus.CodeID{s.Code("Share")}, " "), corpus.Invalid)
	s.Must(s.Review.Rule(ctx, s.Lead, item.Key, []corpus.CodeID{s.Code("Share")}, "No challenge is made"))
	wantVerdict(t, s, item, "Share adjudicated")
	s.Must(s.Review.Reopen(ctx, s.Lead, item.Key))
	wantVerdict(t, s, item, "none")
	if c := must(s.Review.Case(ctx, s.Lead, item.Key, false)); c.State != route.Disputed || len(c.Remarks) != 2 {
		t.Fatalf("after reopening: %+v", c)
	}
}

func TestALeadWhoHasSeenLabelsIsNotGivenThoseItemsBlind(t *testing.T) {
	s, items := labelled(t, 2, 4)
	s.Send(auditAll, route.AllThree)
	must(s.Review.Look(t.Context(), s.Lead, review.Everything, []corpus.ItemID{items[0].ID}))
	s.Must(s.Accounts.Change(t.Context(), s.Lead, s.Lead.ID, corpus.Lead, true, false))
	s.Lead.Codes = true
	wantKind(t, s.Review.LookAtAll(t.Context(), s.Lead, review.Everything), corpus.Forbidden)
	for _, coder := range s.Coders {
		s.Work(coder, always(s.Code("Share")))
	}
	if coded := s.Work(s.Lead, always(s.Code("Share"))); len(coded) != 3 || progress(s).Disputed != 1 {
		t.Fatalf("the lead coded %d items; %+v", len(coded), progress(s))
	}
	s.Must(s.Review.LookAtAll(t.Context(), s.Lead, review.Everything))
}

func TestMergingAndRecodingLoseNoJudgment(t *testing.T) {
	s, items := labelled(t, 3, 2)
	s.Send(route.Shares{Review: 1, Audit: 0.5, AuditMax: 1}, route.AllThree)
	project, share, explore := s.Lead.Project.ID, s.Code("Share"), s.Code("Explore")
	for i, code := range []corpus.CodeID{share, explore, s.Code("NonKC")} {
		s.Work(s.Coders[i], always(code))
	}
	s.Must(s.DB.Write(t.Context(), func(tx *store.Tx) error {
		s.Must(review.CodeMerged(tx, project, explore, share))
		return review.CodeInDoubt(tx, project, share, "merged")
	}))
	wantVerdict(t, s, items[0], "Share majority")
	must(s.Review.Recode(t.Context(), s.Lead, "merged"))
	s.Finish()
	wantVerdict(t, s, items[0], "none")
	// Those who were shown an item's suggestion in review get it again; the audit item is still blind to them.
	for _, coder := range s.Coders {
		s.Work(coder, always(s.Code("Integrate")))
	}
	wantVerdict(t, s, items[0], "Integrate unanimous")
	wantVerdict(t, s, items[1], "Integrate unanimous")
	if audit := counted(s); len(audit) != 1 || audit[0].N != 1 || must(read(s).Judgment(12)) == nil || must(read(s).Judgment(3)).Answer.Picked(s.Lead.Project.Codebook.First()) != explore {
		t.Fatalf("the audit counts %v", audit)
	}
}

func TestTheQueueDoesNotLookFinishedWhileItIsBeingFilled(t *testing.T) {
	s, _ := labelled(t, 3, 1)
	running := make(chan struct{})
	s.Jobs.Handle(jobs.Route, func(ctx context.Context, run *jobs.Run) error {
		close(running)
		time.Sleep(200 * time.Millisecond)
		return s.Review.Route(ctx, run)
	})
	s.Must(s.Review.Send(t.Context(), s.Lead, reviewAll, threeCoders))
	finished := make(chan error)
	go func() { finished <- s.Jobs.Finish(t.Context(), s.Lead.Project.ID, nil) }()
	if <-running; s.Next(s.Coders[0]) == nil {
		t.Error("the coder was told that nothing is left")
	}
	s.Must(<-finished)
}
