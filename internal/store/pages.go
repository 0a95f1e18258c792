package store

// The layout of SQLite's files is that of https://www.sqlite.org/fileformat2.html, which does not change.

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// lockByte is where the page lies that holds only locks. Windows refuses to read it.
	lockByte = 1 << 30
	// Every page but a b-tree's starts with a page's number, whose first byte is then too small for a b-tree's kind.
	mostPages = 2<<24 - 1
	// syncEvery bounds the pages that wait to be written to disk, where a coder's save would queue behind them.
	syncEvery = 1024
)

// btreeHeader gives the length of a b-tree page's header by its first byte.
var btreeHeader = map[byte]int{2: 12, 5: 12, 10: 8, 13: 8}

// pageFile is a database's file, as pages numbered from 1.
type pageFile struct {
	*os.File
	size int64
}

func readPages(file *os.File) (pageFile, error) {
	var header [100]byte
	_, err := file.ReadAt(header[:], 0)
	if binary.BigEndian.Uint32(header[52:]) != 0 { // its maps of pointers would pass for b-trees
		err = errors.New("another program has switched on SQLite's auto_vacuum; switch it off again")
	}
	return pageFile{file, int64(length(header[16:]))}, err
}

// length reads two bytes, in which 65,536 is written as 0 or 1.
func length(b []byte) int {
	if n := int(binary.BigEndian.Uint16(b)); n > 1 {
		return n
	}
	return 1 << 16
}

// sweepAll zeroes every byte that the database does not use.
func (f pageFile) sweepAll(ctx context.Context) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	count := info.Size() / f.size
	if count > mostPages {
		return fmt.Errorf("it is larger than %d GB", mostPages*f.size>>30)
	}
	free, err := f.freePages()
	for n, edit := uint32(2), f.editor(); int64(n) <= count && err == nil; n++ {
		if used, isFree := free[n]; isFree {
			err = edit(n, func(page []byte) error { clear(page[used:]); return nil })
		} else {
			err = edit(n, clearUnused)
		}
		if n%syncEvery == 0 {
			err = errors.Join(err, f.Sync(), ctx.Err())
		}
	}
	return errors.Join(err, f.Sync())
}

// sweep zeroes what some pages do not use. Any of them that is free was zeroed when it was freed.
func (f pageFile) sweep(pages map[uint32]bool) error {
	edit := f.editor()
	for n := range pages {
		// The log may name a page of a write that was undone, which the file never had.
		if err := ignore(edit(n, clearUnused), io.EOF); err != nil {
			return err
		}
	}
	return nil
}

// editor gives a function that writes a page back if change alters it. The first page has only the schema.
func (f pageFile) editor() func(n uint32, change func([]byte) error) error {
	was, page := make([]byte, f.size), make([]byte, f.size)
	return func(n uint32, change func([]byte) error) error {
		at := (int64(n) - 1) * f.size
		if n <= 1 || at == lockByte {
			return nil
		}
		_, err := f.ReadAt(was, at)
		if copy(page, was); err == nil {
			err = change(page)
		}
		if err == nil && !bytes.Equal(page, was) {
			_, err = f.WriteAt(page, at)
		}
		if err != nil {
			return fmt.Errorf("page %d: %w", n, err)
		}
		return nil
	}
}

var errLayout = errors.New("it is not laid out as SQLite's pages are")

// clearUnused zeroes a b-tree page's free blocks, and the gap between its cells and the pointers to them.
func clearUnused(page []byte) error {
	header, isBtree := btreeHeader[page[0]]
	if !isBtree {
		return nil
	}
	number := func(at int) int { return int(binary.BigEndian.Uint16(page[at:])) }
	from, to := header+2*number(3), length(page[5:])
	for block := number(1); ; block = number(block) {
		if from > to || to > len(page) || block != 0 && (block < to || block+4 > len(page)) {
			return errLayout
		}
		if clear(page[from:to]); block == 0 {
			return nil
		}
		from, to = block+4, block+number(block+2)
	}
}

// freePages gives the number of bytes in use in each page of the free list: none in a leaf, and its list in a trunk.
func (f pageFile) freePages() (map[uint32]int, error) {
	free, page := map[uint32]int{}, make([]byte, f.size)
	number := func(at int) uint32 { return binary.BigEndian.Uint32(page[at:]) }
	if _, err := f.ReadAt(page, 0); err != nil {
		return nil, err
	}
	for trunk := number(32); trunk != 0; trunk = number(0) {
		if _, err := f.ReadAt(page, int64(trunk-1)*f.size); err != nil {
			return nil, err
		}
		used := 8 + 4*int(number(4))
		if _, again := free[trunk]; again || used > len(page) {
			return nil, fmt.Errorf("page %d: %w", trunk, errLayout)
		}
		free[trunk] = used
		for at := 8; at < used; at += 4 {
			free[number(at)] = 0
		}
	}
	return free, nil
}

// logged adds to a set the pages that the write-ahead log has frames of.
func (f pageFile) logged(pages map[uint32]bool) error {
	const logHeader, frameHeader = 32, 24
	log, err := os.Open(f.Name() + "-wal")
	if err != nil {
		return err
	}
	var number [4]byte
	for at := int64(logHeader); ; at += frameHeader + f.size {
		if _, err := log.ReadAt(number[:], at); err != nil {
			return errors.Join(ignore(err, io.EOF), log.Close())
		}
		pages[binary.BigEndian.Uint32(number[:])] = true
	}
}
