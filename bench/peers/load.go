package main

import (
	"context"
	"log"
	"math"
	"slices"
	"sync"
	"time"
)

// A coder fetches their next item and saves an answer to it.
type coder func(ctx context.Context) error

// pace is how a server bore a team of coders.
type pace struct {
	p95, perSecond float64
	// cutShort means that over 5% of the answers were still waiting at the end.
	cutShort bool
}

// work has coders answer without a pause. After the window they start nothing new, and have as long
// again to finish. A coder whose request fails tries again, and the clock runs on.
func work(ctx context.Context, coders []coder, window time.Duration) (pace, error) {
	limited, cancel := context.WithTimeout(ctx, 2*window)
	defer cancel()
	var (
		mu              sync.Mutex
		waits           []float64
		saved, failures int
		lastFailure     error
		all             sync.WaitGroup
	)
	start := time.Now()
	for _, answer := range coders {
		all.Go(func() {
			for since := start; since.Sub(start) < window; {
				err := answer(limited)
				mu.Lock()
				switch {
				case err == nil:
					saved++
					fallthrough
				case limited.Err() != nil:
					waits, since = append(waits, time.Since(since).Seconds()), time.Now()
				default:
					failures, lastFailure = failures+1, err
				}
				mu.Unlock()
			}
		})
	}
	all.Wait()
	if err := ctx.Err(); err != nil {
		return pace{}, err
	}
	if failures > 0 {
		log.Printf("%d answers were saved and %d tries failed, the last with: %v", saved, failures, lastFailure)
	}
	slices.Sort(waits)
	return pace{
		p95:       waits[int(math.Ceil(0.95*float64(len(waits))))-1],
		perSecond: float64(saved) / time.Since(start).Seconds(),
		cutShort:  20*(len(waits)-saved) > len(waits),
	}, nil
}
