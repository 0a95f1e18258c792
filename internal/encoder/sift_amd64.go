package encoder

import "golang.org/x/sys/cpu"

var canSift = cpu.X86.HasAVX2

// sift sets bit x of passed[q] if starts[x] plus the product of query q and example x, in 16 bits,
// exceeds floors[q]. queries and examples have the same length, which is not zero.
//
//go:noescape
func sift(passed *[siftQueries]uint32, floors *[siftQueries]int16, starts *[siftExamples]int16,
	queries [][siftQueries][4]uint8, examples [][siftExamples][2]int8)
