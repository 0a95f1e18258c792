// Package store keeps everything in one SQLite file. It holds all the SQL and the migrations, and no policy.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/pressly/goose/v3"

	"tercet/internal/corpus"
	"tercet/internal/events"
)

//go:embed migrations/*.sql
var migrations embed.FS

// FileName is the database's name in the data folder.
const FileName = "tercet.db"

// DB is an open data folder. Reads run on a pool; writes go through one goroutine.
type DB struct {
	// Dir is the data folder.
	Dir string
	// Events hears of every change once it is committed.
	Events events.Bus
	// Now is the clock. Tests may replace it before first use.
	Now func() time.Time

	dsn             string
	readers, writer *sql.DB
	writes          chan *write
	closing         chan struct{}
	closed          chan struct{}
	codebooks       sync.Map // codebookKey to *corpus.Codebook; a version never changes
}

// Open opens the data folder, making or migrating it as needed.
func Open(ctx context.Context, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, corpus.Errorf(corpus.Invalid, "cannot use %s as the data folder: %w", dir, err)
	}
	path := filepath.Join(dir, FileName)
	// SQLite would make the file readable by everyone; its journal files copy this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, corpus.Errorf(corpus.Invalid, "cannot write in the data folder: %w", err)
	}
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		"?_busy_timeout=30000&_foreign_keys=on&_synchronous=FULL&_stmt_cache_size=128"
	db := &DB{Dir: dir, dsn: dsn, Now: time.Now, writes: make(chan *write), closing: make(chan struct{}), closed: make(chan struct{})}
	if db.writer, err = sql.Open("sqlite3", dsn+"&_journal_mode=WAL&_txlock=immediate&_cache_size=-32000"); err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	db.writer.SetMaxOpenConns(1)
	if err := migrate(ctx, db.writer); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.writer.Close())
	}
	if db.readers, err = sql.Open("sqlite3", dsn+"&_query_only=on"); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.writer.Close())
	}
	db.readers.SetMaxIdleConns(8)
	go db.serveWrites()
	return db, nil
}

func migrate(ctx context.Context, conn *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, conn, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return corpus.Errorf(corpus.Invalid, "a newer version of Tercet wrote this data folder; upgrade Tercet to open it")
	}
	_, err = provider.Up(ctx)
	return err
}

// Close finishes the writes under way and closes the database.
func (db *DB) Close() error {
	close(db.closing)
	<-db.closed
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// Read gives queries that each see the latest commit.
func (db *DB) Read(ctx context.Context) *Queries {
	return &Queries{db: db, ctx: ctx, conn: db.readers}
}

// View runs queries on one snapshot. The write-ahead log grows for as long as it is open, so fn must never wait
// on a client.
func (db *DB) View(ctx context.Context, fn func(*Queries) error) error {
	tx, err := db.readers.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin a read: %w", err)
	}
	if err := fn(&Queries{db: db, ctx: ctx, conn: tx}); err != nil {
		return errors.Join(err, ignore(tx.Rollback(), sql.ErrTxDone))
	}
	return tx.Commit()
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
