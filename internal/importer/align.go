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
	for _, gap := range gaps {
		// An edit is first a row that resembles one near its place. Between two such, where as many rows came as
		// went, each is taken for the other rewritten.
		i1, j1 := gap.I1, gap.J1
		rewritten := func(i2, j2 int) {
			for k := 0; i2-i1 == j2-j1 && k < i2-i1; k++ {
				if links[j1+k].old < 0 && !taken[i1+k] {
					tie(j1+k, link{old: i1 + k})
				}
			}
		}
		for j := gap.J1; j < gap.J2; j++ {
			best, highest := -1, leastLikeness
			for i := i1; links[j].old < 0 && i < min(gap.I2, i1+reach); i++ {
				if l := likeness(before[i], after[j]); !taken[i] && l > highest {
					best, highest = i, l
				}
			}
			if best >= 0 {
				rewritten(best, j)
				tie(j, link{old: best})
				i1, j1 = best+1, j+1
			}
		}
		rewritten(gap.I2, gap.J2)
	}
	return links
}

// An edited row is looked for among the next reach rows that went, and must have more than leastLikeness to one.
const reach, leastLikeness = 20, 0.6

// likeness is the share of their pairs of letters that two texts have in common (Dice's coefficient).
func likeness(a, b string) float64 {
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
	return 2 * float64(shared) / float64(max(total, 1))
}
