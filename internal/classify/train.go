package classify

import (
	"context"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"tercet/internal/corpus"
)

// Example is a labelled line.
type Example struct {
	Passage, Line int
	Class         int
	// Fold is the member that must not see this example, below FoldCount. Examples that would give each other
	// away, such as those of one lesson, belong in the same fold.
	Fold int
}

// Set is what a classifier learns from.
type Set struct {
	Classes int
	// Allowed lists the classes offered for each role, the unknown one included.
	Allowed  map[corpus.Role][]int
	Passages []Passage
	// Examples are ordered by passage.
	Examples []Example
}

// large is the number of examples past which training economises on time, and has enough to learn phrases from.
const large = 20_000

// writtenWeight is what a made-up example counts for beside a real one.
const writtenWeight = 0.5

// FoldCount is the number of folds for so many examples: more where examples are scarce, fewer where time is.
func FoldCount(examples int) int {
	if examples > large {
		return 5
	}
	return 6
}

// Train fits a classifier to a set with at least one example. The result depends on the set alone.
func Train(ctx context.Context, set Set) (*Classifier, error) {
	bag := recipe{hidden: 53, epochs: 7, features: 250_000, sparseRate: 0.18, denseRate: 2, outputRate: 1, dropout: 0.35}
	second := recipe{hidden: 48, epochs: 4, features: 50_000, sparseRate: 0.1, denseRate: 1, outputRate: 0.6, dropout: 0.1}
	c := &Classifier{classes: set.Classes, allowed: set.Allowed, refined: refinedRoles(set)}
	views := []recipe{bag}
	if len(c.refined) > 0 {
		views[0].epochs = 5
	}
	if len(set.Examples) > large {
		bag.epochs = 3
		phrases := bag
		phrases.features, phrases.phraseRate = 40_000, 0.6
		views = []recipe{bag, phrases}
	}
	for _, view := range views {
		inputs, folds := firstInputs(set, view)
		s, err := trainStage(ctx, view, set, inputs, folds)
		if err != nil {
			return nil, err
		}
		c.first = append(c.first, s)
	}
	var err error
	if len(c.refined) > 0 {
		inputs, folds := c.secondInputs(set)
		c.second, err = trainStage(ctx, second, set, inputs, folds)
	}
	return c, err
}

// refinedRoles finds the roles with enough examples in real talk for a second stage.
func refinedRoles(set Set) map[corpus.Role]bool {
	const fewest = 3000
	spoken, refined := map[corpus.Role]int{}, map[corpus.Role]bool{}
	for _, e := range set.Examples {
		if p := set.Passages[e.Passage]; !p.Written && len(p.Lines) > 1 {
			role := p.Lines[e.Line].Role
			if spoken[role]++; spoken[role] == fewest {
				refined[role] = true
			}
		}
	}
	return refined
}

// firstInputs describes every example. Some are repeated with the roles hidden, so that the classifier can tell
// all classes apart for a speaker of unknown role.
func firstInputs(set Set, view recipe) (inputs []input, folds []int) {
	const hideEvery = 12
	var r *reader
	for k, e := range set.Examples {
		if k == 0 || e.Passage != set.Examples[k-1].Passage {
			r = newReader(set.Passages[e.Passage])
		}
		add := func(anonymous bool) {
			r.anonymous = anonymous
			in := r.input(e.Line, r.describe(e.Line), view, set.Allowed)
			in.class = e.Class
			inputs, folds = append(inputs, in), append(folds, e.Fold)
		}
		add(false)
		if len(set.Allowed[r.role(e.Line)]) < set.Classes && (r.Written || k%hideEvery == 0) {
			add(true)
		}
	}
	return inputs, folds
}

// secondInputs describes each example by the predictions of the member that did not see it.
func (c *Classifier) secondInputs(set Set) (inputs []input, folds []int) {
	var p *Predictor
	for k, e := range set.Examples {
		if k == 0 || e.Passage != set.Examples[k-1].Passage {
			p = c.Read(set.Passages[e.Passage])
		}
		if !p.reader.Written && c.refined[p.reader.role(e.Line)] {
			in := p.secondInput(e.Line, e.Fold)
			in.class = e.Class
			inputs, folds = append(inputs, in), append(folds, e.Fold)
		}
	}
	return inputs, folds
}

// trainStage trains each fold's member on the inputs of the other folds.
func trainStage(ctx context.Context, r recipe, set Set, inputs []input, folds []int) (stage, error) {
	s := stage{r, newVocabulary(inputs, r.features), make([]*network, FoldCount(len(set.Examples)))}
	for i := range inputs {
		inputs[i].sparse = s.vocabulary.rows(inputs[i].sparse)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for m := range s.members {
		group.Go(func() (err error) {
			var order []int
			for i, fold := range folds {
				if fold != m {
					order = append(order, i)
				}
			}
			s.members[m], err = trainNetwork(ctx, r, set.Classes, len(s.vocabulary), inputs, order, uint64(m))
			return err
		})
	}
	return s, group.Wait()
}

// vocabulary gives the row of weights for each feature name that is kept.
type vocabulary map[uint32]uint32

// newVocabulary keeps the commonest features, up to a number.
func newVocabulary(inputs []input, most int) vocabulary {
	counts := make([]uint8, 1<<nameBits)
	var reaching [math.MaxUint8 + 1]int // how many features occur at least so often
	for _, in := range inputs {
		for _, f := range in.sparse {
			if count := &counts[f.name()]; *count < math.MaxUint8 {
				*count++
				reaching[*count]++
			}
		}
	}
	least := uint8(1)
	for reaching[least] > most && least < math.MaxUint8 {
		least++
	}
	v := make(vocabulary, reaching[least])
	for name, count := range counts {
		if count >= least {
			v[uint32(name)] = uint32(len(v))
		}
	}
	return v
}

// rows renames features by their rows in place, dropping those that have none.
func (v vocabulary) rows(features []feature) []feature {
	kept := features[:0]
	for _, f := range features {
		if r, ok := v[f.name()]; ok {
			kept = append(kept, feature(r)<<8|f&0xff)
		}
	}
	return kept
}

func exp32(x float32) float32 { return float32(math.Exp(float64(x))) }
