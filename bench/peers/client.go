package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// transport keeps a connection for each coder, and uses no proxy.
var transport = &http.Transport{MaxIdleConnsPerHost: team}

// A client is one person at one server.
type client struct {
	base, authorization string
	cookies             http.CookieJar
}

func jsonBody(value any) (io.Reader, error) {
	data, err := json.Marshal(value)
	return bytes.NewReader(data), err
}

func (c client) send(ctx context.Context, method, path, contentType string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{"Authorization": c.authorization, "Content-Type": contentType} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := (&http.Client{Transport: transport, Jar: c.cookies}).Do(request)
	if err != nil {
		return nil, err
	}
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %.120q", method, path, response.Status, reply)
	}
	return reply, errors.Join(err, response.Body.Close())
}

func (c client) post(ctx context.Context, path string, value any) ([]byte, error) {
	body, err := jsonBody(value)
	if err != nil {
		return nil, err
	}
	return c.send(ctx, http.MethodPost, path, "application/json", body)
}

// decode makes a function that reads the reply of send or post.
func decode(into any) func(reply []byte, err error) error {
	return func(reply []byte, err error) error {
		if err != nil {
			return err
		}
		return json.Unmarshal(reply, into)
	}
}
