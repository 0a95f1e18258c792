// Package static embeds the pages' style sheets and scripts.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed *.css *.js *.svg
var files embed.FS

// prefix changes with any file, so browsers may keep them all for good. Scripts import each other by relative name.
var prefix = sync.OnceValue(func() string {
	sum := sha256.New()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		sum.Write(content)
		return err
	})
	if err != nil {
		panic(err) // embedded files can always be read
	}
	return fmt.Sprintf("/static/%.6x/", sum.Sum(nil))
})

// URL is a file's address.
func URL(name string) string { return prefix() + name }

// IsScript tells scripts from style sheets.
func IsScript(name string) bool { return strings.HasSuffix(name, ".js") }

// Handler serves the addresses that URL gives.
func Handler() http.Handler {
	server := http.StripPrefix(prefix(), http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		if IsScript(r.URL.Path) {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8") // Windows' registry may say otherwise
		}
		server.ServeHTTP(w, r)
	})
}

// Read gives a file's text, for a document that must stand alone.
func Read(name string) (string, error) {
	content, err := files.ReadFile(name)
	return string(content), err
}
