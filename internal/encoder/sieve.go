package encoder

import (
	"context"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/blas/gonum"
)

// A sieve rules out most examples with products of small integers, of which a processor does four
// times as many as of floats. The rest are scored in full, so the search stays exact.
//
// Let q and x be a query and an example after scaling, and q′ and x′ their roundings. Then
// q·x = q′·x′ + q·(x − x′) + (q − q′)·x′, and by Cauchy and Schwarz
//
//	q·x ≤ q′·x′ + ‖q‖‖x − x′‖ + ‖q − q′‖‖x′‖.
//
// An example is ruled out only if this bound is below the query's worst hit so far.
type sieve struct {
	examples Vectors
	blocks   []sieveBlock
	scale    float64
	// longest and roughest are the greatest ‖x′‖ and ‖x − x′‖.
	longest, roughest float64
}

const (
	// One call of sift compares this many queries with this many examples.
	siftQueries, siftExamples = 4, 32
	// The processor multiplies unsigned bytes by signed ones, so queries are shifted by queryShift.
	// Within these limits a sum of two products fits in 16 bits: 2 × 255 × 64 < 2¹⁵.
	queryShift, queryLimit, exampleLimit = 128, 127, 64
	// No rounded vector is longer than maxLength, so q′·x′ fits in 16 bits too: 181² < 2¹⁵.
	// Partial sums may wrap around without harm.
	maxLength = 181
	// maxSieveDim keeps rounding, which lengthens a vector by up to √dim / 2, well within maxLength.
	maxSieveDim = 4096
)

type sieveBlock struct {
	// starts cancel the queries' shift: each is −queryShift × the sum of an example's values.
	starts [siftExamples]int16
	// values has an entry for each pair of dimensions.
	values [][siftExamples][2]int8
}

// siftGroup is some rounded queries.
type siftGroup struct {
	// floors are the values of q′·x′ that an example must exceed to be scored.
	floors [siftQueries]int16
	// values has an entry for each pair of dimensions. A pair is there twice, to fill 32 bits.
	values        [][siftQueries][4]uint8
	scales, slack [siftQueries]float64
}

// scaleFor gives the greatest factor that keeps rounded rows within maxLength, and their values within limit.
func scaleFor(v Vectors, limit float64) float64 {
	var squaredLength, largest float64
	for i := range v.Len() {
		squares := 0.0
		for _, x := range v.Row(i) {
			square := float64(x) * float64(x)
			if squares += square; square > largest {
				largest = square
			}
		}
		squaredLength = max(squaredLength, squares)
	}
	if largest == 0 {
		return 1
	}
	return min((maxLength-math.Sqrt(float64(v.Dim))/2)/math.Sqrt(squaredLength), limit/math.Sqrt(largest))
}

// round writes scale × v as whole numbers, and gives their length and their distance from scale × v.
func round(whole []int8, v []float32, scale float64) (length, distance float64) {
	for j, x := range v {
		exact := scale * float64(x)
		near := math.RoundToEven(exact)
		whole[j] = int8(near)
		length, distance = length+near*near, distance+(exact-near)*(exact-near)
	}
	return math.Sqrt(length), math.Sqrt(distance)
}

// newSieve keeps examples, which must not change.
func newSieve(examples Vectors) *sieve {
	n, whole := examples.Len(), make([]int8, examples.Dim)
	s := &sieve{examples: examples, scale: scaleFor(examples, exampleLimit), blocks: make([]sieveBlock, (n+siftExamples-1)/siftExamples)}
	for i := range n {
		block, column := &s.blocks[i/siftExamples], i%siftExamples
		if column == 0 {
			block.values = make([][siftExamples][2]int8, (examples.Dim+1)/2)
		}
		length, distance := round(whole, examples.Row(i), s.scale)
		s.longest, s.roughest = max(s.longest, length), max(s.roughest, distance)
		var sum int16
		for j, value := range whole {
			block.values[j/2][column][j%2] = value
			sum += int16(value)
		}
		block.starts[column] = -queryShift * sum
	}
	return s
}

func (s *sieve) groups(queries Vectors) []siftGroup {
	groups, whole := make([]siftGroup, (queries.Len()+siftQueries-1)/siftQueries), make([]int8, queries.Dim)
	// The full score is itself rounded, by less than dim × 2⁻²³ × ‖q‖‖x‖ (Higham 2002, section 3.1).
	floatError := float64(queries.Dim) * maxLength * maxLength / (1 << 23)
	for i := range queries.Len() {
		group, q := &groups[i/siftQueries], i%siftQueries
		if q == 0 {
			group.values = make([][siftQueries][4]uint8, (queries.Dim+1)/2)
		}
		scale := scaleFor(Vectors{Dim: queries.Dim, Data: queries.Row(i)}, queryLimit)
		length, distance := round(whole, queries.Row(i), scale)
		group.floors[q], group.scales[q] = math.MinInt16, scale*s.scale
		group.slack[q] = (length+distance)*s.roughest + distance*s.longest + floatError
		for j, value := range whole {
			shifted := uint8(int(value) + queryShift)
			group.values[j/2][q][j%2], group.values[j/2][q][j%2+2] = shifted, shifted
		}
	}
	return groups
}

func (s *sieve) search(ctx context.Context, queries Vectors, hits [][]Hit) error {
	groups := s.groups(queries)
	var passed [siftQueries]uint32
	for b := range s.blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		block, first := &s.blocks[b], b*siftExamples
		present := uint32(math.MaxUint32) >> max(0, first+siftExamples-s.examples.Len())
		for g := range groups {
			group := &groups[g]
			sift(&passed, &group.floors, &block.starts, group.values, block.values)
			for q := range min(siftQueries, len(hits)-g*siftQueries) {
				if columns := passed[q] & present; columns != 0 {
					i := g*siftQueries + q
					hits[i] = s.score(hits[i], queries.Row(i), first, columns)
					group.raiseFloor(q, hits[i])
				}
			}
		}
	}
	return nil
}

// score merges into best the examples of one block whose bits are set in columns.
func (s *sieve) score(best []Hit, query []float32, first int, columns uint32) []Hit {
	for ; columns != 0; columns &= columns - 1 {
		i := first + bits.TrailingZeros32(columns)
		similarity := gonum.Implementation{}.Sdot(len(query), query, 1, s.examples.Row(i), 1)
		best = keepBest(best, []float32{similarity}, i)
	}
	return best
}

func (g *siftGroup) raiseFloor(q int, best []Hit) {
	if len(best) == cap(best) {
		floor := math.Floor(float64(best[len(best)-1].Similarity)*g.scales[q] - g.slack[q])
		g.floors[q] = int16(max(floor, math.MinInt16))
	}
}
