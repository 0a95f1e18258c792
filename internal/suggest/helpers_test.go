package suggest_test

import (
	"testing"

	"tercet/internal/corpus"
	"tercet/internal/studio/studiotest"
	"tercet/internal/suggest"
)

// study is a small project on n-gram vectors, which need no model.
type study struct{ *studiotest.Study }

func smallBook() *corpus.Codebook {
	book := &corpus.Codebook{Name: "Small", Dimensions: []corpus.Dimension{{Name: "Move", Codes: []corpus.Code{
		{Name: "Question", Definition: "Asks for something.", Examples: []corpus.Example{
			{Text: "What comes after nine?"}, {Text: "What is half of ten?"}, {Text: "Why is that so?"}, {Text: "¿Qué viene después?", Language: "es"}}},
		{Name: "Answer", Definition: "Gives what was asked for.", Examples: []corpus.Example{
			{Text: "It is ten."}, {Text: "I think it is five."}, {Text: "Because it doubles."}}},
		{Name: "Other", Definition: "Anything else.", Examples: []corpus.Example{{Text: "Sit down please."}, {Text: "Good morning."}}},
	}}}}
	book.Complete()
	return book
}

func newStudy(t *testing.T, coders int) study {
	s := study{studiotest.NewWith(t, smallBook(), coders)}
	s.Must(s.Suggest.Configure(t.Context(), s.Lead, suggest.Settings{Encoder: suggest.NGrams}))
	return s
}

func (s study) operator() corpus.Member { return corpus.Operator(s.Lead.Project) }

// run labels, and gives the outcome.
func (s study) run(options suggest.Options) error {
	if err := s.Suggest.Start(s.T.Context(), s.operator(), options); err != nil {
		return err
	}
	return s.Jobs.Finish(s.T.Context(), s.Lead.Project.ID, nil)
}

func (s study) label(options suggest.Options) suggest.Run {
	s.T.Helper()
	s.Must(s.run(options))
	runs := s.runs()
	return runs[len(runs)-1]
}

func (s study) runs() []suggest.Run {
	runs, err := suggest.Runs(s.DB.Read(s.T.Context()), s.Lead.Project.ID)
	s.Must(err)
	return runs
}

// suggestions gives each item's suggestion, which it must have.
func (s study) suggestions(items ...corpus.Item) []corpus.Suggestion {
	s.T.Helper()
	all := make([]corpus.Suggestion, len(items))
	for i, item := range items {
		suggestion, err := s.DB.Read(s.T.Context()).Suggestion(item.ID)
		s.Must(err)
		if suggestion == nil {
			s.T.Fatal("no suggestion for ", item.Key)
		}
		all[i] = *suggestion
	}
	return all
}
