// Command scale measures the real program on a large made-up study, and prints the tables of docs/performance.md.
//
//	go run ./bench/scale [-items N] [files] [pages] [browser] [coders]
//
// With no table named it prints them all. It reads peak memory from /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tercet/internal/corpus"
)

// bench is one run, on copies of the cached studies.
type bench struct {
	binary, scratch string
	items           int
	usual, awkward  *site
}

type table struct {
	name  string
	print func(*bench, context.Context) error
}

// tables are in the order in which each leaves the studies fit for the next.
var tables = []table{{"files", (*bench).files}, {"pages", (*bench).pages}, {"browser", (*bench).browser}, {"coders", (*bench).coders}}

func main() {
	items := flag.Int("items", 1_000_000, "the size of the study")
	flag.Parse()
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *items, flag.Args())
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, items int, names []string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(tables, func(t table) bool { return t.name == name }) {
			return fmt.Errorf("there is no table named %q", name)
		}
	}
	if items < 1000 {
		return errors.New("give -items at least 1000")
	}
	b := &bench{items: items}
	if b.scratch, err = os.MkdirTemp("", "tercet-scale-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	b.binary = filepath.Join(b.scratch, "tercet")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "tercet/cmd/tercet").CombinedOutput(); err != nil {
		return fmt.Errorf("build tercet: %w\n%s", err, out)
	}
	if b.usual, err = b.serve(ctx, usual); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.usual.close()) }()
	if b.awkward, err = b.serve(ctx, awkward); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.awkward.close()) }()
	for _, t := range tables {
		if len(names) == 0 || slices.Contains(names, t.name) {
			start := time.Now()
			// A table that fails does not cost the run its others.
			if failed := t.print(b, ctx); failed != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", t.name, failed))
			}
			log.Printf("%s took %.0f s", t.name, time.Since(start).Seconds())
		}
	}
	return err
}

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println("|---" + strings.Repeat("|--:", len(cells)-1) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// ms writes a time in milliseconds.
func ms(d time.Duration) string {
	if d < 10*time.Millisecond {
		return corpus.Sprintf("%.1f", d.Seconds()*1000)
	}
	return corpus.Sprintf("%.0f", d.Seconds()*1000)
}

// quantile writes the time within which some share of times lie.
func quantile(times []time.Duration, share float64) string {
	if len(times) == 0 {
		return "–"
	}
	return ms(slices.Sorted(slices.Values(times))[min(int(share*float64(len(times))), len(times)-1)])
}

// pause waits, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// until waits for something to be true.
func until(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
