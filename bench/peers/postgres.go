package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// postgres is a new PostgreSQL server with its default settings. It listens only on a socket in its own folder.
type postgres struct{ programs, dir, version string }

func startPostgres(ctx context.Context) (p postgres, err error) {
	if p.programs, err = output(exec.CommandContext(ctx, "pg_config", "--bindir")); err != nil {
		return p, fmt.Errorf("install PostgreSQL, which Label Studio needs: %w", err)
	}
	if p.version, err = output(exec.CommandContext(ctx, "pg_config", "--version")); err != nil {
		return p, err
	}
	if p.dir, err = p.run(ctx, "mktemp", "-d"); err != nil {
		return p, err
	}
	err = p.control(ctx, "init", "-o", "--username postgres --auth trust --encoding UTF8")
	if err == nil {
		err = p.control(ctx, "start", "--log", filepath.Join(p.dir, "log"), "-o", "-h '' -k "+p.dir)
	}
	if err != nil {
		return p, errors.Join(err, os.RemoveAll(p.dir))
	}
	return p, nil
}

// run runs a program as someone other than root, whom PostgreSQL refuses.
func (postgres) run(ctx context.Context, args ...string) (string, error) {
	if os.Geteuid() == 0 {
		args = append([]string{"runuser", "-u", "nobody", "--"}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = os.TempDir()
	return output(cmd)
}

func (p postgres) control(ctx context.Context, args ...string) error {
	_, err := p.run(ctx, append([]string{filepath.Join(p.programs, "pg_ctl"), "--pgdata", filepath.Join(p.dir, "data")}, args...)...)
	return err
}

func (p postgres) stop() error {
	return errors.Join(p.control(context.Background(), "stop", "--mode", "immediate"), os.RemoveAll(p.dir))
}
