package encoder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"tercet/internal/corpus"
	"tercet/internal/encoder/fetch"
	"tercet/internal/encoder/onnx"
	"tercet/internal/encoder/tokenizer"
)

// batchTokens is about the most tokens whose activations stay in a core's cache.
const batchTokens = 512

// sentenceBERT pools a transformer's token vectors (Reimers and Gurevych 2019).
type sentenceBERT struct {
	settings
	dim         int
	tokenizer   *tokenizer.Tokenizer
	transformer *onnx.Transformer
	multiplier  *onnx.Multiplier
}

func openSentenceBERT(ctx context.Context, options Options) (*sentenceBERT, error) {
	source := fetch.Model{Name: options.Model, Progress: options.Progress}
	// The small files come first, so that a closed network or an unusable model shows at once.
	vocabulary, err := source.File(ctx, "tokenizer.json")
	if err != nil {
		return nil, err
	}
	var m sentenceBERT
	if m.settings, err = readSettings(ctx, source); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(vocabulary)
	if err == nil {
		m.tokenizer, err = tokenizer.Parse(data)
	}
	if err != nil {
		return nil, unusable(vocabulary, err)
	}
	weights, err := source.File(ctx, "onnx/model.onnx")
	if errors.Is(err, fetch.ErrNoFile) {
		weights, err = source.File(ctx, "model.onnx")
	}
	if err != nil {
		return nil, err
	}
	if err := onnx.Load(ctx, options.Progress); err != nil {
		return nil, err
	}
	if err := m.load(weights); err != nil {
		return nil, unusable(weights, err)
	}
	return &m, nil
}

func unusable(path string, cause error) error {
	return corpus.Errorf(corpus.Unavailable,
		"cannot use %s: %w. If the file is damaged, delete or replace it; otherwise choose another model", path, cause)
}

// load opens the graph and tries it on one text, which also shows the size of its vectors.
func (m *sentenceBERT) load(weights string) (err error) {
	if m.transformer, err = onnx.OpenTransformer(weights); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, m.transformer.Close())
		}
	}()
	_, shape, err := m.transformer.Run([][]int32{m.tokenizer.Encode("Why?", m.maxTokens)})
	if err != nil {
		return err
	}
	if len(shape) != 3 {
		return errors.New("it does not give a vector for each token")
	}
	m.dim = int(shape[2])
	m.multiplier, err = onnx.NewMultiplier()
	return err
}

func (m *sentenceBERT) close() error {
	return errors.Join(m.transformer.Close(), m.multiplier.Close())
}

func (m *sentenceBERT) multiply(c, a, b []float32, inner int) error {
	return m.multiplier.Multiply(c, a, b, inner)
}

// embed runs each distinct token sequence once, among others of its length: no work goes on padding,
// and no text can affect another.
func (m *sentenceBERT) embed(ctx context.Context, texts []string, out Vectors) error {
	tokens := make([][]int32, len(texts))
	if err := parallel(ctx, len(texts), func(i int) error {
		tokens[i] = m.tokenizer.Encode(texts[i], m.maxTokens)
		return nil
	}); err != nil {
		return err
	}
	batches, repeats := plan(tokens)
	if err := parallel(ctx, len(batches), func(b int) error { return m.embedBatch(batches[b], tokens, out) }); err != nil {
		return err
	}
	for _, r := range repeats {
		copy(out.Row(r.row), out.Row(r.of))
	}
	return nil
}

// A repeat is a row with the same tokens as another.
type repeat struct{ row, of int }

// plan puts the distinct rows into batches of equal length, longest first so that the cores finish together.
func plan(tokens [][]int32) (batches [][]int, repeats []repeat) {
	order := make([]int, 0, len(tokens))
	for row, ids := range tokens {
		if len(ids) > 0 {
			order = append(order, row)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		if longer := len(tokens[b]) - len(tokens[a]); longer != 0 {
			return longer
		}
		return slices.Compare(tokens[a], tokens[b])
	})
	var previous int
	for i, row := range order {
		length, last := len(tokens[row]), len(batches)-1
		switch {
		case i == 0, length != len(tokens[previous]):
			batches = append(batches, []int{row})
		case slices.Equal(tokens[row], tokens[previous]):
			repeats = append(repeats, repeat{row, previous})
			continue
		case (len(batches[last])+1)*length > batchTokens:
			batches = append(batches, []int{row})
		default:
			batches[last] = append(batches[last], row)
		}
		previous = row
	}
	return batches, repeats
}

func (m *sentenceBERT) embedBatch(rows []int, tokens [][]int32, out Vectors) error {
	batch := make([][]int32, len(rows))
	for i, row := range rows {
		batch[i] = tokens[row]
	}
	states, _, err := m.transformer.Run(batch)
	if err != nil {
		return fmt.Errorf("embed %d texts: %w", len(rows), err)
	}
	length := len(batch[0])
	pooled := length
	if m.firstTokenOnly {
		pooled = 1
	}
	// The sum has the direction of the mean, and Embed sets the length.
	hidden := Vectors{Dim: m.dim, Data: states}
	for i, row := range rows {
		sum := out.Row(row)
		for t := range pooled {
			for j, x := range hidden.Row(i*length + t) {
				sum[j] += x
			}
		}
	}
	return nil
}
