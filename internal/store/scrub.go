package store

// Deleting zeroes a row's bytes, but not the copies that SQLite left in the unused part of pages when it moved rows
// between them. VACUUM would clear those, and keep every write waiting while it rewrote the whole database. Scrub
// zeroes them in the file itself. Nothing but a checkpoint writes to that file, so it is safe while none can.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// patience is how long writes are kept waiting for readers to finish, before they are let on for a while.
const patience = 50 * time.Millisecond

// Scrub leaves no byte of any deleted row in the database or its write-ahead log. Others may go on writing.
func (a Aside) Scrub(ctx context.Context) (err error) {
	db := a.db
	if err := db.Read(ctx).Check(); err != nil {
		return err
	}
	if db.raw == nil {
		if db.raw, err = os.OpenFile(filepath.Join(db.Dir, FileName), os.O_RDWR, 0); err != nil {
			return err
		}
	}
	s := &scrubber{db: db, written: map[uint32]bool{}}
	// Of two values for a parameter, the driver takes the first.
	impatient := strings.Replace(db.dsn, "?", fmt.Sprintf("?_busy_timeout=%d&_txlock=immediate&", patience.Milliseconds()), 1)
	if s.pool, err = sql.Open("sqlite3", impatient); err != nil {
		return err
	}
	if err = errors.Join(s.run(ctx), s.thaw(), s.pool.Close()); err != nil {
		return fmt.Errorf("clear the database's unused space: %w", err)
	}
	return nil
}

type scrubber struct {
	db    *DB
	pool  *sql.DB
	pages pageFile
	// frozen is a read. A checkpoint never puts into the file what was committed after an open read began.
	frozen *sql.Tx
	// written has every page that was seen in the log.
	written map[uint32]bool
}

func (s *scrubber) run(ctx context.Context) (err error) {
	if err := s.emptyLog(ctx); err != nil {
		return err
	}
	if s.pages, err = readPages(s.db.raw); err != nil {
		return err
	}
	// From here the file stands still, and writes gather in the log.
	if err := s.atRest(ctx, func(*sql.Tx) error { return nil }); err != nil {
		return err
	}
	if err := s.pages.sweepAll(ctx); err != nil {
		return err
	}
	// The pages that were written meanwhile came from copies that were not swept.
	err = s.atRest(ctx, func(tx *sql.Tx) error {
		if err := s.pages.sweep(s.written); err != nil {
			return err
		}
		// Any commit makes the other connections, in every process, drop the pages that they have cached.
		_, err := tx.ExecContext(ctx, `PRAGMA user_version = 0`)
		return err
	})
	if err = errors.Join(err, s.thaw(), s.db.raw.Sync()); err != nil {
		return err
	}
	return s.emptyLog(ctx)
}

// atRest calls fn at a moment when the file has every commit and nobody can write. It leaves the file frozen.
func (s *scrubber) atRest(ctx context.Context, fn func(*sql.Tx) error) error {
	return s.betweenWrites(ctx, func() (whole bool, err error) {
		tx, err := s.pool.BeginTx(context.WithoutCancel(ctx), nil) // it holds the lock on writing
		if err != nil {
			return false, err
		}
		defer func() { err = errors.Join(err, ignore(tx.Rollback(), sql.ErrTxDone)) }()
		if err := errors.Join(s.pages.logged(s.written), s.thaw()); err != nil {
			return false, err
		}
		whole, err = s.checkpoint(ctx, "PASSIVE")
		if err = errors.Join(err, s.freeze(ctx)); err != nil || !whole {
			return false, err
		}
		if err := fn(tx); err != nil {
			return false, err
		}
		return true, tx.Commit()
	})
}

func (s *scrubber) emptyLog(ctx context.Context) error {
	return s.betweenWrites(ctx, func() (bool, error) { return s.checkpoint(ctx, "TRUNCATE") })
}

// betweenWrites calls try until it succeeds, each time with the writers held up.
func (s *scrubber) betweenWrites(ctx context.Context, try func() (bool, error)) error {
	for ; ; time.Sleep(4 * patience) {
		var done bool
		err := s.db.inTurn(func() error {
			writer, err := s.db.writer.Conn(ctx)
			if err != nil {
				return err
			}
			done, err = try()
			return errors.Join(err, writer.Close())
		})
		if e, ok := errors.AsType[sqlite3.Error](err); ok && e.Code == sqlite3.ErrBusy { // another process is still writing
			continue
		}
		if done || err != nil {
			return err
		}
	}
}

// checkpoint reports whether the whole log got into the file, which a read that is still open can prevent.
func (s *scrubber) checkpoint(ctx context.Context, mode string) (whole bool, err error) {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		var busy bool
		var logged, moved int
		err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &logged, &moved)
		if whole = err == nil && !busy && moved == logged; whole || err != nil || time.Since(start) > patience {
			return whole, err
		}
	}
}

func (s *scrubber) freeze(ctx context.Context) (err error) {
	// Were this read to end with ctx, a checkpoint could meet the sweep.
	if s.frozen, err = s.db.readers.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
		return err
	}
	return s.frozen.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(new(int))
}

func (s *scrubber) thaw() error {
	frozen := s.frozen
	if s.frozen = nil; frozen == nil {
		return nil
	}
	return frozen.Rollback()
}
