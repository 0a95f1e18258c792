package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// tercet is the program as users run it, with one project, "study".
type tercet struct {
	*material
	program, data string
	tokens        []string
}

func newTercet(ctx context.Context, m *material) (tool, error) {
	t := &tercet{material: m, program: filepath.Join(m.dir, "tercet"), data: filepath.Join(m.dir, "tercet-data")}
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", t.program, "./cmd/tercet")); err != nil {
		return nil, err
	}
	_, err := output(t.cli(ctx, "project", "create", "study", "--codebook", "talkmoves"))
	return t, err
}

func (t *tercet) cli(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, t.program, append(args, "--data", t.data)...)
}

func (t *tercet) load(ctx context.Context) (cost, error) {
	loaded, err := measure(t.cli(ctx, "import", "study", t.itemsFile))
	if err != nil {
		return loaded, err
	}
	if _, err := output(t.cli(ctx, "user", "add", "study", "Lead", "--role", "lead", "--token")); err != nil {
		return loaded, err
	}
	for n := range team {
		token, err := output(t.cli(ctx, "user", "add", "study", fmt.Sprint("coder", n), "--role", "coder", "--token"))
		if err != nil {
			return loaded, err
		}
		t.tokens = append(t.tokens, token)
	}
	_, err = output(t.cli(ctx, "queue", "items", "study"))
	return loaded, err
}

func (t *tercet) command(ctx context.Context, port string) *exec.Cmd {
	return t.cli(ctx, "serve", "--listen", "127.0.0.1:"+port)
}

func (t *tercet) coder(_ context.Context, base string, n int) (coder, error) {
	c := client{base: base + "/api/v1/projects/study", authorization: "Bearer " + t.tokens[n]}
	return func(ctx context.Context) error {
		var next struct{ Item struct{ ID string } }
		if err := decode(&next)(c.post(ctx, "/next", struct{}{})); err != nil {
			return err
		}
		_, err := c.post(ctx, "/judgments", map[string]string{"item": next.Item.ID, "code": answerCode, "key": fmt.Sprint(n, "-", next.Item.ID)})
		return err
	}, nil
}

func (t *tercet) export(ctx context.Context) (cost, []byte, error) {
	path := filepath.Join(t.dir, "tercet.csv")
	exported, err := measure(t.cli(ctx, "export", "study", "--scope", "all", "-o", path))
	if err != nil {
		return exported, nil, err
	}
	file, err := os.ReadFile(path)
	return exported, file, err
}
