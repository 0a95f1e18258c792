package suggest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"tercet/internal/corpus"
	"tercet/internal/llm"
	"tercet/internal/names"
	"tercet/internal/roster"
	"tercet/internal/store"
	"tercet/internal/suggest/engine"
)

// nobody serves a client whose prompts are never sent.
var nobody = names.NewReplacer(nil, nil)

// ErrNames is in the chain of the error that keeps text from a remote LLM until the lead has reviewed its names.
var ErrNames = errors.New("the names in this project's text have not all been reviewed")

func mayCall(q *store.Queries, project corpus.ProjectID, e llm.Endpoint) error {
	if !e.Remote() {
		return nil
	}
	if reviewed, err := roster.Reviewed(q, project); reviewed || err != nil {
		return err
	}
	return corpus.Errorf(corpus.Conflict, "%w, and this LLM is on another computer, so nothing was sent; review them on the Names page first", ErrNames)
}

// promptSince is the oldest version of the codebook since which an LLM has been told the same. Answers given under
// it need not be paid for again, whatever keys or colours have changed.
func promptSince(q *store.Queries, p corpus.Project) (int, error) {
	prompt, version := llm.SystemPrompt(p.Codebook), p.Codebook.Version
	for ; version > 1; version-- {
		book, err := q.Codebook(p.ID, version-1)
		if err != nil {
			return 0, err
		}
		if llm.SystemPrompt(book) != prompt {
			break
		}
	}
	return version, nil
}

// asker makes a project's prompts.
type asker struct {
	*session
	client *llm.Client
	// imports are those whose names the client knows. Text that arrives later waits for the next run.
	imports []store.ImportID
	// finder retrieves examples from the knowledge base alone. Verdicts would change the prompts of a resumed run,
	// and the cache would miss.
	finder *engine.Model
	// before holds the turn that each written example depends on.
	before map[string]string
}

func (n *session) newAsker(ctx context.Context, e llm.Endpoint) (a *asker, err error) {
	a = &asker{session: n, before: map[string]string{}}
	q := n.db.Read(ctx)
	if a.imports, err = q.TextImports(n.project.ID); err != nil {
		return nil, err
	}
	if err := mayCall(q, n.project.ID, e); err != nil {
		return nil, err
	}
	n.report("Looking for names", 0, 0)
	hide, err := roster.Replacer(q, n.project.ID)
	if err != nil {
		return nil, err
	}
	if a.client, err = llm.New(e, n.project.Codebook, hide); err != nil {
		return nil, err
	}
	for _, d := range n.knowledge.dialogues {
		if last := len(d.Turns) - 1; last > 0 && d.Turns[last].Origin == engine.Written {
			a.before[d.Turns[last].Text] = d.Turns[last-1].Text
		}
	}
	a.finder, err = n.train(ctx, "Reading the knowledge base", n.knowledge.dialogues, engine.Options{Off: engine.Stages{Classifier: true}})
	return a, err
}

// job streams the project's talk, to ask about the lines chosen.
func (a *asker) job(ctx context.Context, chosen func(*store.Line) bool) (llm.Job, error) {
	q := a.db.Read(ctx)
	spent, err := readLedger(q, a.project.ID)
	return llm.Job{Cache: replyCache{a.db, a.project.ID}, Spent: spent.Usage.Cost, Lines: func(yield func(llm.Line, error) bool) {
		for w, err := range windows(q, a.project.ID) {
			var lines []llm.Line
			if err == nil {
				lines, err = a.lines(ctx, w, chosen)
			}
			if err != nil {
				yield(llm.Line{}, err)
				return
			}
			for _, line := range lines {
				if !yield(line, nil) {
					return
				}
			}
		}
	}}, err
}

func promptLine(line *store.Line) llm.Line {
	return llm.Line{Item: line.Item, ReplyTo: line.ReplyTo.Text}
}

func (a *asker) known(from store.ImportID) bool {
	_, found := slices.BinarySearch(a.imports, from)
	return found
}

// lines gives a window's own lines, the chosen ones with their examples.
func (a *asker) lines(ctx context.Context, w window, chosen func(*store.Line) bool) ([]llm.Line, error) {
	const retrieved = 6
	wanted := map[corpus.ItemID]int{}
	nearest, err := a.finder.Nearest(ctx, w.dialogues(func(line *store.Line, turn *engine.Turn) {
		if turn.Wanted = a.known(line.Import) && chosen(line); turn.Wanted {
			wanted[line.ID] = len(wanted)
		}
	}), retrieved)
	if err != nil {
		return nil, err
	}
	var lines []llm.Line
	for i := w.from; i < w.to; i++ {
		stored := &w.lines[i]
		if !a.known(stored.Import) {
			continue
		}
		line := promptLine(stored)
		if !a.known(stored.ReplyImport) {
			line.ReplyTo = ""
		}
		k, ask := wanted[line.ID]
		if line.Done = !ask; ask {
			line.Examples = a.examples(nearest[k], w.lines[max(i-promptReach, 0):min(i+promptReach+1, len(w.lines))], line.ID)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// promptReach is how far apart two lines that share a prompt can be, unless many turns between them take no code.
const promptReach = 20

// examples leaves out any that reads like another line near the item. The knowledge base may hold this very
// lesson, and one line's neighbour would then give away the label of the next.
func (a *asker) examples(neighbors []corpus.Neighbor, near []store.Line, item corpus.ItemID) (examples []llm.Example) {
	for _, n := range neighbors {
		if !slices.ContainsFunc(near, func(l store.Line) bool {
			return l.ID != item && strings.EqualFold(strings.TrimSpace(l.Text), strings.TrimSpace(n.Text))
		}) {
			examples = append(examples, llm.Example{Text: n.Text, Before: a.before[n.Text], Code: n.Code})
		}
	}
	return examples
}

// ask gets the LLM's opinion of every item that lacks one.
func (n *session) ask(ctx context.Context, e llm.Endpoint) error {
	q := n.db.Read(ctx)
	backlog, err := readBacklog(q, n.project, e)
	if err != nil {
		return err
	}
	if backlog.total() > 0 {
		a, err := n.newAsker(ctx, e)
		if err != nil {
			return err
		}
		if err := a.work(ctx, backlog); err != nil {
			return err
		}
	}
	if err := n.db.Write(ctx, func(tx *store.Tx) error { return n.markAsked(tx, e) }); err != nil {
		return err
	}
	return replyCache{n.db, n.project.ID}.clear(ctx)
}

func (n *session) markAsked(tx *store.Tx, e llm.Endpoint) error {
	return tx.PutSetting(n.project.ID, sourceSetting, ledger{Source: e.Source(), Prompt: llm.SystemPrompt(n.project.Codebook)})
}

// backlog is what an LLM has yet to answer.
type backlog struct {
	endpoint llm.Endpoint
	since    int
	// fresh items have not been put to it under this codebook; unusable ones got no usable reply.
	fresh, unusable int
}

func (b backlog) total() int { return b.fresh + b.unusable }

func readBacklog(q *store.Queries, p corpus.Project, e llm.Endpoint) (b backlog, err error) {
	b.endpoint = e
	if b.since, err = promptSince(q, p); err != nil {
		return b, err
	}
	items, err := q.CountItems(p.ID)
	if err != nil {
		return b, err
	}
	asked, err := q.CountAsked(p.ID, e.Source(), b.since)
	b.fresh, b.unusable = items-asked.Items, asked.Unusable
	return b, err
}

// answer is the LLM's opinion of a line under this codebook, or nil.
func (b backlog) answer(line *store.Line) *store.StoredOpinion {
	for i, o := range line.Opinions {
		if !o.Imported && o.Source == b.endpoint.Source() && o.Codebook >= b.since {
			return &line.Opinions[i]
		}
	}
	return nil
}

// work gives the items that had no usable reply another chance, and then asks about the rest.
func (a *asker) work(ctx context.Context, b backlog) error {
	stage, done := "Asking "+b.endpoint.Source(), 0
	advance := func(items int) {
		done += items
		a.report(stage, int64(done), int64(b.total()))
	}
	advance(0)
	if b.unusable > 0 {
		err := a.pass(ctx, b.endpoint, advance, func(l *store.Line) bool { return b.answer(l) != nil && len(b.answer(l).Candidates) == 0 })
		// These are the hardest items, so a long run of failures says nothing against the model.
		if err != nil && !errors.Is(err, llm.ErrUnusable) {
			return err
		}
	}
	return a.pass(ctx, b.endpoint, advance, func(l *store.Line) bool { return b.answer(l) == nil })
}

// pass asks about the chosen lines and stores the opinions, but not that of an item corrected in the meantime.
func (a *asker) pass(ctx context.Context, e llm.Endpoint, advance func(int), chosen func(*store.Line) bool) error {
	var asked sync.Map // by id, the items that await an answer
	job, err := a.job(ctx, func(line *store.Line) bool {
		if !chosen(line) {
			return false
		}
		asked.Store(line.ID, line.Item)
		return true
	})
	if err != nil {
		return err
	}
	marked := false
	_, err = a.client.Run(ctx, job, func(ctx context.Context, results []llm.Result) error {
		defer advance(len(results))
		return a.db.Write(ctx, func(tx *store.Tx) error {
			for _, r := range results {
				item, _ := asked.LoadAndDelete(r.Item)
				same, err := tx.Unchanged(item.(corpus.Item))
				if same {
					err = tx.PutOpinion(a.project, 0, r.Item, r.Opinion)
				}
				if err == nil && !marked && r.Problem == "" {
					marked, err = true, a.markAsked(tx, e)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	return err
}
