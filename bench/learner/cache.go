package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"tercet/internal/encoder"
)

// cache keeps an encoder's vectors between runs, in a file of keys each followed by its vector.
type cache struct {
	encoder *encoder.Encoder
	file    *os.File
	vectors map[key][]float32
}

type key [16]byte

func keyOf(text string) key {
	sum := sha256.Sum256([]byte(text))
	return key(sum[:])
}

func openCache(e *encoder.Encoder) (*cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "tercet", "bench")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, url.QueryEscape(e.Name())+".vectors"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	c := &cache{e, file, map[key][]float32{}}
	reader, record := bufio.NewReader(file), make([]byte, len(key{})+4*e.Dim())
	for whole := int64(0); ; whole += int64(len(record)) {
		if _, err := io.ReadFull(reader, record); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return c, file.Truncate(whole) // an interrupted run may have left part of a record
		} else if err != nil {
			return nil, fmt.Errorf("reading %s: %w", file.Name(), err)
		}
		vector := make([]float32, e.Dim())
		if _, err := binary.Decode(record[len(key{}):], binary.LittleEndian, vector); err != nil {
			return nil, err
		}
		c.vectors[key(record)] = vector
	}
}

// Embed embeds only the texts that it has not met before.
func (c *cache) Embed(ctx context.Context, texts []string) (encoder.Vectors, error) {
	var missing []string
	for _, text := range texts {
		if c.vectors[keyOf(text)] == nil {
			missing = append(missing, text)
		}
	}
	if err := c.add(ctx, missing); err != nil {
		return encoder.Vectors{}, err
	}
	all := encoder.Vectors{Dim: c.encoder.Dim(), Data: make([]float32, 0, len(texts)*c.encoder.Dim())}
	for _, text := range texts {
		all.Data = append(all.Data, c.vectors[keyOf(text)]...)
	}
	return all, nil
}

func (c *cache) add(ctx context.Context, texts []string) error {
	fresh, err := c.encoder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	var records []byte
	for i, text := range texts {
		k := keyOf(text)
		c.vectors[k] = fresh.Row(i)
		if records, err = binary.Append(append(records, k[:]...), binary.LittleEndian, fresh.Row(i)); err != nil {
			return err
		}
	}
	_, err = c.file.Write(records)
	return err
}
