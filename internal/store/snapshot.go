package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"tercet/internal/corpus"
)

// The folders in a data folder.
const (
	BackupsFolder  = "backups"
	ProjectsFolder = "projects"
	scratchFolder  = "scratch"
)

const lockEvery = 50 * time.Millisecond

// Snapshot writes one consistent state of the database to a new file. Others may go on writing meanwhile.
func (db *DB) Snapshot(ctx context.Context, path string) error {
	err := createPrivate(path)
	if err == nil {
		// The pool's connections are barred from writing any file, and the writer must stay free.
		err = withFile(ctx, db.dsn, func(f *file) error { return f.exec(`VACUUM INTO ?`, path) })
	}
	switch {
	case diskFull(err):
		return corpus.Errorf(corpus.Unavailable, "the disk is too full for a copy of the database; free some space and try again")
	case err != nil:
		return corpus.Errorf(corpus.Unavailable, "cannot copy the database to %s: %w", path, err)
	}
	return nil
}

func useLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "in-use.lock")) }

// Closed runs fn while no process has a data folder open, and refuses if one has. Fn gets an empty folder to work in.
func Closed(dir string, fn func(scratch string) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return corpus.Errorf(corpus.Invalid, "cannot use %s as the data folder: %w", dir, err)
	}
	lock := useLock(dir)
	free, err := lock.TryLock()
	if err != nil {
		return corpus.Errorf(corpus.Invalid, "cannot write in the data folder: %w", err)
	}
	if !free {
		return corpus.Errorf(corpus.Conflict, "Tercet is running on %s; stop it first", dir)
	}
	return errors.Join(withScratch(dir, fn), lock.Unlock())
}

func withScratch(dir string, fn func(scratch string) error) error {
	scratch := filepath.Join(dir, scratchFolder)
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return corpus.Errorf(corpus.Unavailable, "cannot write in the data folder: %w", err)
	}
	return errors.Join(fn(scratch), os.RemoveAll(scratch))
}

// Aside is the right to copy, migrate or erase, which one goroutine of one process has at a time. So no copy can be
// under way, and outlive an erasure.
type Aside struct {
	db *DB
	// Scratch is an empty folder that goes when the work ends, or after a crash when the next begins.
	Scratch string
}

// Aside waits its turn, and runs fn.
func (db *DB) Aside(ctx context.Context, fn func(Aside) error) error {
	return db.aside(func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, lockEvery) }, fn)
}

// AsideIfFree runs fn only if it need not wait.
func (db *DB) AsideIfFree(fn func(Aside) error) error { return db.aside((*flock.Flock).TryLock, fn) }

func (db *DB) aside(take func(*flock.Flock) (bool, error), fn func(Aside) error) error {
	lock := flock.New(filepath.Join(db.Dir, "copying.lock"))
	if free, err := take(lock); err != nil {
		return fmt.Errorf("wait for a backup or an erasure: %w", err)
	} else if !free {
		return nil
	}
	return errors.Join(withScratch(db.Dir, func(scratch string) error { return fn(Aside{db, scratch}) }), lock.Unlock())
}

// BackupKind says why a backup was made.
type BackupKind string

// The kinds of backup in the data folder.
const (
	DailyBackup   BackupKind = "daily"
	ManualBackup  BackupKind = "manual"
	UpgradeBackup BackupKind = "before-upgrade"
	ErasureBackup BackupKind = "after-erasure"
)

// BackupTime is how a backup's name begins, in UTC. An underscore, its kind and ".db" follow.
const BackupTime = "2006-01-02T150405.000Z"

// Snapshot copies the database into the scratch folder.
func (a Aside) Snapshot(ctx context.Context) (path string, err error) {
	path = filepath.Join(a.Scratch, FileName)
	return path, a.db.Snapshot(ctx, path)
}

// BackUp adds a copy of the database to the backups.
func (a Aside) BackUp(ctx context.Context, kind BackupKind) error {
	path, err := a.Snapshot(ctx)
	if err != nil {
		return err
	}
	return a.Keep(path, kind)
}

// Keep makes a snapshot one of the backups.
func (a Aside) Keep(snapshot string, kind BackupKind) error {
	dir := filepath.Join(a.db.Dir, BackupsFolder)
	name := fmt.Sprintf("%s_%s.db", a.db.Now().UTC().Format(BackupTime), kind)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Rename(snapshot, filepath.Join(dir, name))); err != nil {
		return corpus.Errorf(corpus.Unavailable, "cannot keep the backup: %w", err)
	}
	return nil
}
