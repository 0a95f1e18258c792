package importer

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"tercet/internal/corpus"
	"tercet/internal/ingest"
	"tercet/internal/store"
)

// exampleSets are the sets that files have put in the knowledge base.
type exampleSets struct {
	digests map[string]bool
	named   map[string][]store.ExampleSetID
}

// lesson is one group of a file of examples.
type lesson struct {
	name     string
	turns    []exampleRow
	labelled int
}

type exampleRow struct {
	corpus.Turn
	code     corpus.CodeID
	row      int
	position float64
}

// examples takes a part into the knowledge base, a set for each of its groups.
func (in *intake) examples() error {
	var lessons []*lesson
	named, labelled := map[string]*lesson{}, 0
	err := in.readAll(func(rec ingest.Record) error {
		l := named[rec.Group]
		if l == nil {
			l = &lesson{name: rec.Group}
			named[l.name], lessons = l, append(lessons, l)
		}
		if rec.Role == corpus.RoleContext {
			rec.Label = 0
		}
		if l.turns = append(l.turns, exampleRow{rec.Turn, rec.Label, rec.Row, rec.Position}); rec.Label != 0 {
			l.labelled++
			labelled++
		}
		return nil
	})
	if err != nil {
		return err
	}
	if labelled == 0 {
		return corpus.Errorf(corpus.Invalid, "%s: no row has a code, so there are no examples in it; import it as items instead", in.part.Name)
	}
	if err := in.loadSets(); err != nil {
		return err
	}
	var writes []func(*store.Tx) error
	for _, l := range lessons {
		more, err := in.addLesson(l)
		if err != nil {
			return err
		}
		writes = append(writes, more...)
	}
	for chunk := range slices.Chunk(writes, batchSize) {
		if in.id == 0 {
			break
		}
		err := in.db.Write(in.ctx, func(tx *store.Tx) (err error) {
			for i := 0; i < len(chunk) && err == nil; i++ {
				err = chunk[i](tx)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) loadSets() error {
	if in.sets != nil {
		return nil
	}
	sets, err := in.FileExampleSets(in.who.Project.ID)
	in.sets = &exampleSets{digests: map[string]bool{}, named: map[string][]store.ExampleSetID{}}
	for _, s := range sets {
		in.sets.digests[s.Digest], in.sets.named[s.Name] = true, append(in.sets.named[s.Name], s.ID)
	}
	return err
}

// addLesson gives the statements that store a lesson, unless the knowledge base has it under any name.
func (in *intake) addLesson(l *lesson) (writes []func(*store.Tx) error, err error) {
	slices.SortStableFunc(l.turns, func(a, b exampleRow) int { return int(a.position - b.position) })
	var content []byte
	for _, t := range l.turns {
		content = fmt.Appendf(content, "%s\x00%s\x00%s\x00%d\x00", t.Speaker, t.Role, t.Text, t.code)
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(content))
	if in.sets.digests[digest] {
		in.out.Known += len(l.turns)
		return nil, nil
	}
	if l.labelled == 0 {
		for _, t := range l.turns {
			in.out.skip("no row of its group has a code", t.row)
		}
		return nil, nil
	}
	in.sets.digests[digest] = true
	counts, differing := in.out.Counts, in.out.Differing
	replaces, err := in.earlierCopy(l)
	if replaces == 0 {
		in.out.Examples += l.labelled
	}
	if in.out.Differing > differing && !in.options.Update && in.id != 0 {
		in.out.Counts = counts
		for _, t := range l.turns {
			in.out.skip(fmt.Sprintf("the knowledge base keeps another copy of %q, until this one is imported as a corrected copy", l.name), t.row)
		}
		return nil, err
	}
	// A bare list of texts and labels is no conversation: one row says nothing of the next.
	c := in.part.reading.Columns
	dialogue := in.dialogue() && c.Speaker+c.Group+c.Start != ""
	var set store.ExampleSetID
	writes = append(writes, func(tx *store.Tx) (err error) {
		set, err = tx.AddExampleSet(in.who.Project.ID, store.ExampleSet{Import: in.id, Name: l.name, Origin: store.FromFile, Dialogue: dialogue})
		if err != nil {
			return err
		}
		return tx.SignExampleSet(in.id, set, digest, replaces)
	})
	for i := range l.turns {
		writes = append(writes, func(tx *store.Tx) error {
			_, err := tx.AddExample(set, store.Example{Turn: l.turns[i].Turn, Code: l.turns[i].code})
			return err
		})
	}
	return writes, err
}

// earlierCopy finds the set of the lesson's name that shares at least half of the shorter one's turns with it, and
// records how they differ. Turns added at the end need no consent.
func (in *intake) earlierCopy(l *lesson) (store.ExampleSetID, error) {
	var after []string
	for _, set := range in.sets.named[l.name] {
		olds, err := in.SetTurns(set)
		if err != nil {
			return 0, err
		}
		var before []string
		for _, e := range olds {
			before = append(before, spoken(e.Turn))
		}
		for _, t := range l.turns[len(after):] {
			after = append(after, spoken(t.Turn))
		}
		links := align(before, after)
		same := slices.DeleteFunc(slices.Clone(links), func(k link) bool { return !k.same })
		if 2*len(same) >= min(len(before), len(after)) {
			in.compareExamples(l, olds, links)
			return set, nil
		}
	}
	return 0, nil
}

func (in *intake) compareExamples(l *lesson, olds []store.Example, links []link) {
	show := func(t corpus.Turn, code corpus.CodeID) string {
		return fmt.Sprintf("%s [%s %s]", spoken(t), t.Role, in.book.CodeName(code))
	}
	kept := make([]bool, len(olds))
	for j, k := range links {
		t := l.turns[j]
		if k.old < 0 && t.code != 0 {
			in.out.Examples++
			continue
		}
		if k.old < 0 {
			in.out.Corrected++
			continue
		}
		kept[k.old] = true
		if was, is := show(olds[k.old].Turn, olds[k.old].Code), show(t.Turn, t.code); was != is || k.moved {
			in.out.Corrected++
			in.out.differ(Difference{Row: t.row, Old: was, New: is})
		} else {
			in.out.Known++
		}
	}
	for i, old := range olds {
		if !kept[i] {
			in.out.Dropped++
			in.out.differ(Difference{Old: show(old.Turn, old.Code)})
		}
	}
}
