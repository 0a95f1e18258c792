// Package backup keeps copies of a data folder, and brings them back.
//
// The backups in the data folder are copies of the database alone, since recordings would fill the disk. One that is
// to be kept elsewhere is a zip of the database and the projects' files.
package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tercet/internal/corpus"
	"tercet/internal/importer"
	"tercet/internal/review"
	"tercet/internal/store"
)

// Kept is how many backups of each kind stay in the data folder.
const Kept = 7

const day = 24 * time.Hour

// Service is a data folder's backups.
type Service struct {
	db       *store.DB
	review   *review.Service
	importer *importer.Service

	mu sync.Mutex
	// unchanged is when the database was last found to equal the newest backup.
	unchanged time.Time
	failure   error
}

// New makes the service.
func New(db *store.DB, review *review.Service, importer *importer.Service) *Service {
	return &Service{db: db, review: review, importer: importer}
}

// Backup is a copy of the database in the data folder.
type Backup struct {
	Name, Path string
	Kind       store.BackupKind
	At         time.Time
	Size       int64
}

// List lists the backups, newest first.
func (s *Service) List() (backups []Backup, err error) {
	dir := filepath.Join(s.db.Dir, store.BackupsFolder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the backups: %w", err)
	}
	for _, entry := range slices.Backward(entries) {
		stamp, rest, _ := strings.Cut(entry.Name(), "_")
		kind, isCopy := strings.CutSuffix(rest, ".db")
		at, timeErr := time.Parse(store.BackupTime, stamp)
		if info, err := entry.Info(); err == nil && timeErr == nil && isCopy {
			backups = append(backups, Backup{entry.Name(), filepath.Join(dir, entry.Name()), store.BackupKind(kind), at.Local(), info.Size()})
		}
	}
	return backups, nil
}

// Find finds a backup by name.
func (s *Service) Find(name string) (Backup, error) {
	backups, err := s.List()
	if i := slices.IndexFunc(backups, func(b Backup) bool { return b.Name == name }); i >= 0 {
		return backups[i], nil
	}
	return Backup{}, errors.Join(err, corpus.Errorf(corpus.NotFound, "that backup is no longer kept"))
}

// LogDownload tells every project that an administrator is downloading a backup.
func (s *Service) LogDownload(ctx context.Context, by corpus.User) error {
	return s.db.Write(ctx, func(tx *store.Tx) error { return tx.LogInProjects(by, 0, "downloaded a backup of all projects") })
}

// Make adds a backup now.
func (s *Service) Make(ctx context.Context) error {
	return s.db.Aside(ctx, func(a store.Aside) error { return s.Add(ctx, a, store.ManualBackup) })
}

// Add adds a backup of some kind, and deletes the oldest ones that are then too many.
func (s *Service) Add(ctx context.Context, a store.Aside, kind store.BackupKind) error {
	if err := a.BackUp(ctx, kind); err != nil {
		return err
	}
	return s.rotate()
}

func (s *Service) rotate() error {
	backups, err := s.List()
	newer := map[store.BackupKind]int{}
	for _, b := range backups {
		if newer[b.Kind]++; newer[b.Kind] > Kept {
			err = errors.Join(err, os.Remove(b.Path))
		}
	}
	return err
}

// Serve makes the daily backups until ctx ends.
func (s *Service) Serve(ctx context.Context) {
	for tick := time.Tick(10 * time.Minute); ; {
		if err := s.Daily(ctx); err != nil && ctx.Err() == nil {
			slog.Error("make the daily backup", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// Failure is why the last daily backup was not made, or nil.
func (s *Service) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// Daily makes a backup if the newest is a day old, and the database has changed since.
func (s *Service) Daily(ctx context.Context) (err error) {
	s.mu.Lock()
	unchanged := s.unchanged
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unchanged, s.failure = unchanged, err
	}()
	projects, err := s.db.Read(ctx).Projects()
	if len(projects) == 0 {
		return err
	}
	backups, err := s.List()
	now := s.db.Now()
	if err != nil || now.Sub(unchanged) < day || len(backups) > 0 && now.Sub(backups[0].At).Abs() < day {
		return err
	}
	return s.db.Aside(ctx, func(a store.Aside) error {
		snapshot, err := a.Snapshot(ctx)
		if err != nil {
			return err
		}
		if len(backups) > 0 && same(snapshot, backups[0].Path) {
			unchanged = now
			return nil
		}
		if err := a.Keep(snapshot, store.DailyBackup); err != nil {
			return err
		}
		return s.rotate()
	})
}

// same reports whether two files can be read and hold the same bytes, as snapshots of the same rows do.
func same(a, b string) bool {
	x, y := sha256.New(), sha256.New()
	return copyFrom(a, x) == nil && copyFrom(b, y) == nil && slices.Equal(x.Sum(nil), y.Sum(nil))
}

func copyFrom(path string, w io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
