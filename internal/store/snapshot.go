package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"tercet/internal/corpus"
)

// Snapshot writes one consistent state of the database to a new file. Others may go on writing meanwhile.
func (db *DB) Snapshot(ctx context.Context, path string) error {
	// The pool's connections are barred from writing any file, and the writer must stay free.
	conn, err := sql.Open("sqlite3", db.dsn)
	if err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	if _, err = conn.ExecContext(ctx, `VACUUM INTO ?`, path); err != nil {
		err = corpus.Errorf(corpus.Unavailable, "cannot copy the database to %s: %w", path, err)
	}
	return errors.Join(err, conn.Close())
}
