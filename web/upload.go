package web

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
)

// upload is a file from a form: the name that it came under, and where it lies on disk. Both are empty if none was chosen.
type upload struct{ name, path string }

// withFiles gives a handler the first file of each of a form's fields, on disk until it returns.
func withFiles(handle func(*call, map[string]upload) error) func(*call) error {
	return func(c *call) (err error) {
		if err := c.r.ParseMultipartForm(formLimit); errors.Is(err, http.ErrNotMultipart) {
			return handle(c, nil)
		} else if err != nil {
			return badBody(err)
		}
		dir, err := os.MkdirTemp(c.s.DB.Dir, "upload-")
		defer func() { err = errors.Join(err, os.RemoveAll(dir), c.r.MultipartForm.RemoveAll()) }()
		if err != nil {
			return fmt.Errorf("keep the upload: %w", err)
		}
		files := map[string]upload{}
		for field, headers := range c.r.MultipartForm.File {
			path, err := keepUpload(dir, headers[0])
			if err != nil {
				return fmt.Errorf("keep the upload: %w", err)
			}
			files[field] = upload{headers[0].Filename, path}
		}
		return handle(c, files)
	}
}

func keepUpload(dir string, header *multipart.FileHeader) (path string, err error) {
	sent, err := header.Open()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, sent.Close()) }()
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, sent)
	return file.Name(), errors.Join(err, file.Close())
}
