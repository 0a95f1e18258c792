package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABackupIsMadeButNotRestoredWhileTheServerRuns(t *testing.T) {
	in, file := install(t), filepath.Join(t.TempDir(), "backup.zip")
	in.run("project", "create", "study", "--codebook", "iam")
	s := in.start("serve", 1)
	in.run("import", "study", comments(t, "c", 20))
	in.run("backup", "-o", file)
	in.run("import", "study", comments(t, "d", 20))
	if said, err := in.command("restore", file, "--replace").CombinedOutput(); err == nil || !strings.Contains(string(said), "stop it first") {
		t.Fatalf("%v: %s", err, said)
	}
	s.end(os.Kill)
	in.run("restore", file, "--replace")
	if rows := table(t, in.run("export", "study", "--scope", "items")); len(rows) != 20 {
		t.Fatal(len(rows), " items came back")
	}
}
