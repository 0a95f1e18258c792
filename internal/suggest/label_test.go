package suggest_test

import (
	"testing"

	"tercet/internal/suggest"
)

func TestLabelsEveryItemOfLongLessonsAndFillsTheQueue(t *testing.T) {
	s := newStudy(t, 3)
	items := append(s.AddLesson("long", 2100), s.AddLesson("short", 30)...)
	run := s.label(suggest.Options{Send: true})
	if run.Labelled != len(items) {
		t.Errorf("labelled %d of %d items", run.Labelled, len(items))
	}
	for i, suggestion := range s.suggestions(items...) {
		if want := []string{"Question", "Answer"}[i%2]; suggestion.Code != s.Code(want) || suggestion.Source != "local model on n-gram vectors" {
			t.Fatalf("%q got %+v, want %s", items[i].Text, suggestion, want)
		}
	}
	if s.Next(s.Coders[0]) == nil {
		t.Error("the queue is empty")
	}
}
