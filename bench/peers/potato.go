package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// potato runs as its own deployments do: under gunicorn, with one worker of eight threads.
type potato struct {
	*material
	python, task string
}

func newPotato(ctx context.Context, m *material) (tool, error) {
	python, err := m.python(ctx, potatoPackages)
	if err != nil {
		return nil, err
	}
	p := &potato{material: m, python: python, task: filepath.Join(m.dir, "potato")}
	// JSON is also YAML.
	err = writeJSON(filepath.Join(p.task, "config.yaml"), map[string]any{
		"annotation_task_name": "study", "task_dir": ".", "output_annotation_dir": "answers",
		"data_files":      []string{"items.csv"},
		"item_properties": map[string]string{"id_key": "id", "text_key": "text"},
		"annotation_schemes": []any{
			map[string]any{"annotation_type": "radio", "name": "move", "description": "Which move?", "labels": m.codes},
		},
		"user_config": map[string]bool{"allow_all_users": true},
		// Its quickest way to assign: the other strategies scan every item for each assignment.
		"assignment_strategy": "fixed_order", "num_annotators_per_item": trio, "max_annotations_per_user": -1,
	})
	return p, errors.Join(err, os.Link(m.itemsFile, filepath.Join(p.task, "items.csv")))
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func (p *potato) module(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.python, append([]string{"-m"}, args...)...)
	cmd.Dir, cmd.Env = p.task, append(os.Environ(), "POTATO_NONINTERACTIVE=1")
	return cmd
}

func (p *potato) command(ctx context.Context, port string) *exec.Cmd {
	return p.module(ctx, "gunicorn", "--bind", "127.0.0.1:"+port, "--workers", "1", "--threads", "8", "--timeout", "0",
		"potato.flask_server:create_app('config.yaml')")
}

// load is a start-up, since Potato has no import: it reads its data files into memory every time.
func (p *potato) load(ctx context.Context) (cost, error) {
	s, err := serve(ctx, p.command)
	if err != nil {
		return cost{}, err
	}
	return cost{seconds: s.startUp.Seconds(), memory: s.memory()}, s.kill()
}

var potatoItem = regexp.MustCompile(`name="instance_id"[^>]* value="([^"]+)"`)

func (p *potato) coder(ctx context.Context, base string, n int) (coder, error) {
	cookies, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	c, form := client{base: base, cookies: cookies}, url.Values{"email": {fmt.Sprint("coder", n)}, "pass": {"a long enough password"}}
	if _, err := c.send(ctx, http.MethodPost, "/register", "application/x-www-form-urlencoded", strings.NewReader(form.Encode())); err != nil {
		return nil, err
	}
	var answered string
	return func(ctx context.Context) error {
		// Its page reloads after this call. The reply holds the item already, so we spare it that.
		action := map[string]string{"action": "next_instance", "instance_id": answered}
		if answered == "" {
			action["action"] = "init"
		}
		page, err := c.post(ctx, "/annotate", action)
		if err != nil {
			return err
		}
		match := potatoItem.FindSubmatch(page)
		if match == nil || string(match[1]) == answered {
			return errors.New("the page shows no new item")
		}
		var reply struct{ Status, Message string }
		if err := decode(&reply)(c.post(ctx, "/updateinstance", map[string]any{
			"instance_id": string(match[1]), "annotations": map[string]string{"move:" + answerCode: answerCode}, "span_annotations": []any{},
		})); err != nil {
			return err
		}
		if reply.Status != "success" {
			return fmt.Errorf("the answer was refused: %s", reply.Message)
		}
		answered = string(match[1])
		return nil
	}, nil
}

// export first replaces the coders' files with that of one who has answered every item, since Potato
// leaves out items that have no answer.
func (p *potato) export(ctx context.Context) (cost, []byte, error) {
	labels := map[string]any{}
	for _, id := range p.ids {
		labels[id] = [][]any{{map[string]string{"schema": "move", "name": answerCode}, answerCode}}
	}
	answers := filepath.Join(p.task, "answers")
	if err := errors.Join(os.RemoveAll(answers), writeJSON(filepath.Join(answers, "coder", "user_state.json"),
		map[string]any{"user_id": "coder", "instance_id_to_label_to_value": labels})); err != nil {
		return cost{}, nil, err
	}
	exported, err := measure(p.module(ctx, "potato.export", "--config", "config.yaml", "--format", "csv", "--output", "out"))
	if err != nil {
		return exported, nil, err
	}
	file, err := os.ReadFile(filepath.Join(p.task, "out", "annotations.csv"))
	return exported, file, err
}
