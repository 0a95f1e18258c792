package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
)

// labelStudio runs with its own server, on PostgreSQL, which its docs advise for many items or users.
type labelStudio struct {
	*material
	database     postgres
	python, data string
	tokens       []string
	project      string // its path in the API
}

func newLabelStudio(ctx context.Context, m *material) (tool, error) {
	l := &labelStudio{material: m, data: filepath.Join(m.dir, "label-studio")}
	var err error
	if l.python, err = m.python(ctx, labelStudioPackages); err != nil {
		return nil, err
	}
	if l.database, err = startPostgres(ctx); err != nil {
		return nil, err
	}
	m.versions, m.cleanUp = append(m.versions, l.database.version), append(m.cleanUp, l.database.stop)
	log.Print("making Label Studio's database")
	tokensFile := filepath.Join(m.dir, "tokens.json")
	if _, err := output(l.run(ctx, driver("label_studio_accounts"), fmt.Sprint(team), tokensFile)); err != nil {
		return nil, err
	}
	return l, decode(&l.tokens)(os.ReadFile(tokensFile))
}

func (l *labelStudio) run(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.python, args...)
	cmd.Env = os.Environ()
	for _, setting := range []string{
		"BASE_DATA_DIR=" + l.data, "DJANGO_DB=default", "POSTGRE_HOST=" + l.database.dir, "DEBUG=false", "LOG_LEVEL=WARNING",
		"COLLECT_ANALYTICS=false", "LATEST_VERSION_CHECK=false", "SENTRY_DSN=", "FRONTEND_SENTRY_DSN=", "FEATURE_FLAGS_OFFLINE=true",
	} {
		cmd.Env = append(cmd.Env, "LABEL_STUDIO_"+setting)
	}
	return cmd
}

func (l *labelStudio) command(ctx context.Context, port string) *exec.Cmd {
	return l.run(ctx, filepath.Join(filepath.Dir(l.python), "label-studio"), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port)
}

func (l *labelStudio) client(base string, n int) client {
	return client{base: base + "/api", authorization: "Token " + l.tokens[n]}
}

func (l *labelStudio) load(ctx context.Context) (_ cost, err error) {
	s, err := serve(ctx, l.command)
	if err != nil {
		return cost{}, err
	}
	defer func() { err = errors.Join(err, s.kill()) }()
	c, choices := l.client(s.url, 0), ""
	for _, code := range l.codes {
		choices += `<Choice value="` + html.EscapeString(code) + `"/>`
	}
	var project struct{ ID int }
	if err := decode(&project)(c.post(ctx, "/projects/", map[string]any{
		"title": "study", "maximum_annotations": trio,
		"label_config": `<View><Text name="text" value="$text"/><Choices name="move" toName="text">` + choices + `</Choices></View>`,
	})); err != nil {
		return cost{}, err
	}
	l.project = fmt.Sprint("/projects/", project.ID)
	body, contentType, err := upload(l.itemsFile)
	if err != nil {
		return cost{}, err
	}
	var imported struct {
		Tasks int `json:"task_count"`
	}
	loaded, err := within(ctx, s, 6*l.patience, func(ctx context.Context) error {
		return decode(&imported)(c.send(ctx, http.MethodPost, l.project+"/import", contentType, body))
	})
	if err == nil && !loaded.cutShort && imported.Tasks != l.items {
		err = fmt.Errorf("%d items were imported", imported.Tasks)
	}
	return loaded, err
}

func upload(path string) (body *bytes.Buffer, contentType string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	body = new(bytes.Buffer)
	form := multipart.NewWriter(body)
	part, err := form.CreateFormFile("file", filepath.Base(path))
	if err != nil {
		return nil, "", err
	}
	_, err = part.Write(data)
	return body, form.FormDataContentType(), errors.Join(err, form.Close())
}

func (l *labelStudio) coder(_ context.Context, base string, n int) (coder, error) {
	c := l.client(base, n)
	answer := json.RawMessage(`{"result":[{"from_name":"move","to_name":"text","type":"choices","value":{"choices":["` + answerCode + `"]}}]}`)
	return func(ctx context.Context) error {
		var task struct{ ID int }
		if err := decode(&task)(c.send(ctx, http.MethodGet, l.project+"/next/", "", nil)); err != nil {
			return err
		}
		_, err := c.post(ctx, fmt.Sprintf("/tasks/%d/annotations/", task.ID), answer)
		return err
	}, nil
}

func (l *labelStudio) export(ctx context.Context) (exported cost, file []byte, err error) {
	s, err := serve(ctx, l.command)
	if err != nil {
		return cost{}, nil, err
	}
	defer func() { err = errors.Join(err, s.kill()) }()
	exported, err = within(ctx, s, l.patience, func(ctx context.Context) (err error) {
		file, err = l.client(s.url, 0).send(ctx, http.MethodGet, l.project+"/export?exportType=CSV&download_all_tasks=true", "", nil)
		return err
	})
	return exported, file, err
}
