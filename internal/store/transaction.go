package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/mattn/go-sqlite3"
)

// transaction is a connection between BEGIN and its end. A sql.Tx starts a goroutine for each query, which costs more
// than most queries do.
type transaction struct{ *sql.Conn }

// begin starts a transaction by some statement. The caller must end it.
func begin(ctx context.Context, pool *sql.DB, statement string) (transaction, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return transaction{}, err
	}
	t := transaction{conn}
	if err := t.exec(statement); err != nil {
		return t, errors.Join(err, conn.Close())
	}
	return t, nil
}

func (t transaction) exec(statement string) error {
	_, err := t.ExecContext(context.Background(), statement)
	return err
}

// end rolls back what has not been committed, unless SQLite has done so, and frees the connection.
func (t transaction) end() error {
	var open bool
	err := t.Raw(func(conn any) error { open = !conn.(*sqlite3.SQLiteConn).AutoCommit(); return nil })
	if open {
		err = t.exec("ROLLBACK")
	}
	return errors.Join(err, t.Close())
}
