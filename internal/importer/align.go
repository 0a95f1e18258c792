package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pmezard/go-difflib/difflib"
)

// link ties a row of a corrected copy to the row that it was.
type link struct {
	old int // -1 for an inserted row
	// same means that the words are unchanged, and moved that they stand elsewhere.
	same, moved bool
}

// align finds, for each row after a correction, the row that it was before.
func align(before, after []string) []link {
	links := slices.Repeat([]link{{old: -1}}, len(after))
	taken := make([]bool, len(before))
	tie := func(j int, l link) { links[j], taken[l.old] = l, true }
	var gaps []difflib.OpCode
	left := map[string][]int{}
	for _, op := range difflib.NewMatcher(before, after).GetOpCodes() {
		for i := op.I1; i < op.I2; i++ {
			// The matcher passes over frequent lines, such as "Okay.", unless they adjoin rarer ones.
			if j := op.J1 + i - op.I1; j < op.J2 && before[i] == after[j] {
				tie(j, link{old: i, same: true})
			} else {
				left[before[i]] = append(left[before[i]], i)
			}
		}
		if op.Tag == 'r' {
			gaps = append(gaps, op)
		}
	}
	for j, text := range after {
		if olds := left[text]; links[j].old < 0 && len(olds) > 0 {
			tie(j, link{old: olds[0], same: true, moved: true})
			left[text] = olds[1:]
		}
	}
	// Where as many rows came as went, each is an edit. Elsewhere an edit must resemble a row near its place.
	const reach = 20
	for _, gap := range gaps {
		even, from := gap.I2-gap.I1 == gap.J2-gap.J1, gap.I1
		for j := gap.J1; j < gap.J2; j++ {
			if i := gap.I1 + j - gap.J1; even && links[j].old < 0 && !taken[i] {
				tie(j, link{old: i})
			}
			for i := from; !even && links[j].old < 0 && i < min(gap.I2, from+reach); i++ {
				if !taken[i] && resembles(before[i], after[j]) {
					tie(j, link{old: i})
					from = i + 1
				}
			}
		}
	}
	return links
}

// resembles reports whether two texts share most of their pairs of letters (Dice's coefficient).
func resembles(a, b string) bool {
	pairs, total, shared := map[[2]rune]int{}, 0, 0
	for side, text := range []string{a, b} {
		last := ' '
		for _, r := range strings.ToLower(text) {
			if unicode.IsPunct(r) {
				continue
			}
			pair := [2]rune{last, r}
			if last, total = r, total+1; side == 0 {
				pairs[pair]++
			} else if pairs[pair] > 0 {
				pairs[pair]--
				shared++
			}
		}
	}
	return 2*float64(shared) >= 0.6*float64(total)
}
