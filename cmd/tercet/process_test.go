package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// installation is a data folder on which a test runs the real program.
type installation struct {
	t    *testing.T
	data string
}

func install(t *testing.T) installation { return installation{t, t.TempDir()} }

func (in installation) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tercet", args...)
	cmd.Env = append(os.Environ(), "TERCET_DATA="+in.data)
	return cmd
}

// run runs a command to its end, and returns its standard output.
func (in installation) run(args ...string) string {
	in.t.Helper()
	cmd, messages := in.command(args...), &bytes.Buffer{}
	cmd.Stderr = messages
	out, err := cmd.Output()
	if err != nil {
		in.t.Fatalf("tercet %v: %v\n%s", args, err, messages)
	}
	return strings.TrimSpace(string(out))
}

// server is a running "tercet serve" or "tercet demo".
type server struct {
	*exec.Cmd
	base  string
	links []string
}

// start starts a server, and waits for it to print some links.
func (in installation) start(command string, links int, flags ...string) *server {
	in.t.Helper()
	s, messages := &server{Cmd: in.command(append([]string{command, "--listen", "127.0.0.1:0"}, flags...)...)}, &bytes.Buffer{}
	s.Stderr = messages
	out, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		in.t.Fatal(err)
	}
	in.t.Cleanup(func() { s.end(os.Interrupt) })
	for lines := bufio.NewScanner(out); len(s.links) < links; {
		if !lines.Scan() {
			in.t.Fatalf("tercet %s: %v\n%s", command, s.Wait(), messages)
		}
		s.links = append(s.links, lines.Text()[strings.Index(lines.Text(), "http"):])
	}
	first, err := url.Parse(s.links[0])
	if err != nil {
		in.t.Fatal(err)
	}
	s.base = first.Scheme + "://" + first.Host
	return s
}

// end signals the server, and reports whether it then ended without an error.
func (s *server) end(signal os.Signal) bool {
	return s.Process.Signal(signal) == nil && s.Wait() == nil
}

// post calls the API of the project "study".
func (s *server) post(token, path string, body, reply any) (status int, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return 0, err
	}
	req, err := http.NewRequest(http.MethodPost, s.base+"/api/v1/projects/study"+path, bytes.NewReader(encoded))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	if resp.StatusCode == http.StatusOK && reply != nil {
		err = json.NewDecoder(resp.Body).Decode(reply)
	}
	return resp.StatusCode, errors.Join(err, resp.Body.Close())
}
