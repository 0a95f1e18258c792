package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// table reads CSV text as a map for each row.
func table(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// comments writes a file of n made-up comments.
func comments(t *testing.T, name string, n int) string {
	text := &strings.Builder{}
	text.WriteString("id,text\n")
	for i := range n {
		fmt.Fprintf(text, "%s%d,Comment number %d on why ice floats\n", name, i, i)
	}
	path := filepath.Join(t.TempDir(), name+".csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAJudgmentAcknowledgedJustBeforeAKillIsThereOnce(t *testing.T) {
	in := install(t)
	in.run("project", "create", "study", "--codebook", "iam")
	in.run("import", "study", comments(t, "c", 20))
	in.run("queue", "calibrate", "study", "--items", "20")
	token := in.run("user", "add", "study", "Ada", "--role", "coder", "--token")
	var last map[string]string
	for round := range 5 {
		s := in.start("serve", 1)
		var card struct{ Item struct{ ID string } }
		if status, err := s.post(token, "/next", nil, &card); status != 200 || card.Item.ID == last["item"] {
			t.Fatalf("after a restart, next gave %d, %q, %v", status, card.Item.ID, err)
		}
		// A client that missed the acknowledgement sends the last one again.
		for _, judgment := range []map[string]string{last, {"item": card.Item.ID, "code": "Share", "key": fmt.Sprint(round)}} {
			if last = judgment; judgment != nil {
				if status, err := s.post(token, "/judgments", judgment, nil); status != 200 {
					t.Fatal(status, err)
				}
			}
		}
		s.end(os.Kill)
		if rows := table(t, in.run("export", "study", "--scope", "judgments")); len(rows) != round+1 {
			t.Fatalf("after %d judgments: %v", round+1, rows)
		}
	}
}
