package classify

import "math"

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
