package web_test

import (
	"net/http"
	"testing"

	"tercet/internal/studio/studiotest"
	"tercet/internal/suggest"
	"tercet/web/webtest"
)

func TestALeadGeneratesADatasetAndComparesModelsOnIt(t *testing.T) {
	s := webtest.Serve(t, studiotest.New(t, "talkmoves", 0))
	s.Must(s.Suggest.Configure(t.Context(), s.Lead, suggest.Settings{Encoder: suggest.NGrams}))
	s.AddLesson("lesson", 4)
	tab := s.Tab(s.Lead).Go("/p/study/models").See("No model has been trained yet").Shot("models-empty")
	tab.Go("/p/study/models/generate").Fill("[name=per_code]", "12").Press("Generate").See("Made 132 synthetic examples").Shot("models-generate")
	tab.Go("/p/study/models/new").Until(`[...document.querySelectorAll("main details")].every((d) => (d.open = true))`)
	tab.Fill("[name=folds]", "49").Press("Start").See("Each fold needs a lesson or video of its own").Shot("models-new")
	tab.Fill("[name=folds]", "3").Press("Start").See("Differences in macro-F1").Shot("models-run")
	tab.Press("Use for suggestions").See("has labelled 4 items").Shot("models-list")
	tab.Go("/p/study/import").See("Synthetic: templates").See("Labels by TF-IDF").Shot("models-imports")

	lead := s.Client(s.Lead)
	lead.Get("/p/study/models/1?figure=boxes&format=svg").Want(http.StatusOK, "<svg", "linear SVM")
	lead.Get("/p/study/models/1?figure=folds&format=csv").Want(http.StatusOK, "TF-IDF + linear SVM,3,0.")
	lead.Get("/p/study/models/1?download=csv").Want(http.StatusOK, "Holm p")
	lead.Get("/api/v1/projects/study/models/1/predictions.csv").Want(http.StatusOK, "learner confidence")
	lead.Get("/p/study/models/1/job.zip").Want(http.StatusConflict, "not waiting")
}
