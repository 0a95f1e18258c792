package align

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

var (
	// The shares of a knowledge base's own examples that may fall under each of the two limits.
	FarShare, OutrunShare = 0.01, 0.10
	// Examples written for a codebook resemble each other more than real talk resembles them, so limits
	// that rest on them are loosened by this much.
	WrittenFarSlack, WrittenLeadSlack = 0.15, 0.05
)

// Sample is a knowledge-base example compared with the rest of the knowledge base.
type Sample struct {
	Code int
	// Sims holds equation 1 for every code, leaving the example itself out.
	Sims []float64
	// Written marks an example that was made up for a codebook, not taken from real talk.
	Written bool
}

// Floors say where the lowering of θ stops. There are two limits for each code, both set from how its own
// examples fare: an utterance may not be far from the code, nor may another code lead it by much.
type Floors struct {
	least, lead []float64
}

// For gives the lowest threshold for a code, given an utterance's similarity to every code.
func (f Floors) For(code int, sims []float64) float64 {
	if f.least == nil {
		return Theta
	}
	return min(Theta, max(f.least[code], bestRival(code, sims)-f.lead[code], Unmatched))
}

func bestRival(code int, sims []float64) float64 {
	best := Unmatched
	for c, sim := range sims {
		if c != code {
			best = max(best, sim)
		}
	}
	return best
}

// FitFloors sets the floors from leave-one-out similarities. A code with too few examples to say what is usual
// for it has no floor.
func FitFloors(codes int, samples []Sample) Floors {
	const fewest = 5
	own, lead := make([][]float64, codes), make([][]float64, codes)
	written := make([]float64, codes)
	for _, s := range samples {
		sim := s.Sims[s.Code]
		if sim == Unmatched {
			continue
		}
		own[s.Code] = append(own[s.Code], sim)
		lead[s.Code] = append(lead[s.Code], max(bestRival(s.Code, s.Sims), 0)-sim)
		if s.Written {
			written[s.Code]++
		}
	}
	f := Floors{least: pooledQuantile(own, FarShare), lead: pooledQuantile(lead, 1-OutrunShare)}
	for c := range codes {
		if len(own[c]) < fewest {
			f.least[c], f.lead[c] = Unmatched, 1-Unmatched
			continue
		}
		share := written[c] / float64(len(own[c]))
		f.least[c] -= share * WrittenFarSlack
		f.lead[c] += share * WrittenLeadSlack
	}
	return f
}

// pooledQuantile estimates a quantile of each group as its mean plus that quantile of all groups' residuals,
// because a rare code has too few examples to show its own tail.
func pooledQuantile(groups [][]float64, p float64) []float64 {
	quantiles := make([]float64, len(groups))
	var residuals []float64
	for g, values := range groups {
		if len(values) > 0 {
			quantiles[g] = stat.Mean(values, nil)
		}
		for _, v := range values {
			residuals = append(residuals, v-quantiles[g])
		}
	}
	if len(residuals) == 0 {
		return quantiles
	}
	slices.Sort(residuals)
	tail := stat.Quantile(p, stat.Empirical, residuals, nil)
	for g := range quantiles {
		quantiles[g] += tail
	}
	return quantiles
}
