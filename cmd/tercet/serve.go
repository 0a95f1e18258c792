package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/pkg/browser"

	"tercet/internal/account"
	"tercet/internal/corpus"
	"tercet/internal/studio"
	"tercet/web"
)

// address says where the server listens and how people reach it.
type address struct {
	Listen  string   `help:"Where to listen. The default is reachable from this computer only." default:"${listen}" placeholder:"HOST:PORT"`
	URL     *url.URL `name:"url" help:"The address that people type, if it is a name or a proxy's." placeholder:"URL"`
	TLSCert string   `name:"tls-cert" help:"A certificate file, to serve HTTPS." type:"existingfile" and:"tls" placeholder:"FILE"`
	TLSKey  string   `name:"tls-key" help:"The certificate's key file." type:"existingfile" and:"tls" placeholder:"FILE"`
}

type serveCmd struct {
	Address address `embed:""`
	Open    bool    `help:"Open the studio in your browser."`
}

// startCmd is what happens with no arguments, as after a double click.
type startCmd struct{}

func (*startCmd) Run(e *env) error {
	// A second double click finds the first one's server.
	if conn, err := new(net.Dialer).DialContext(e.ctx, "tcp", defaultListen); err == nil {
		say("Tercet seems to be running already, at http://%s", defaultListen)
		openBrowser("http://" + defaultListen)
		return conn.Close()
	}
	return (&serveCmd{Address: address{Listen: defaultListen}, Open: true}).Run(e)
}

func openBrowser(address string) {
	browser.Stdout = os.Stderr
	if err := browser.OpenURL(address); err != nil {
		say("No browser could be opened (%v). Open that address in one yourself.", err)
	}
}

func (c *serveCmd) Run(e *env) error {
	s, err := e.open()
	if err != nil {
		return err
	}
	return c.Address.serve(e.ctx, s, func(base string) error {
		say("Tercet is running at %s, with its data in %s", base, s.DB.Dir)
		secret, err := s.Accounts.SetupLink(e.ctx)
		if secret != "" {
			say("Open this link to make the first account. It works once.")
			base += account.LinkPath + secret
			fmt.Println(base)
		}
		if c.Open {
			go openBrowser(base) // some browsers do not return until they are closed
		}
		return err
	})
}

// serve runs the pages and the background jobs until ctx ends. It calls ready before it answers any request.
func (a address) serve(ctx context.Context, s *studio.Studio, ready func(base string) error) error {
	handler, err := web.New(s, web.Options{URL: a.URL})
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.Listen)
	if err != nil {
		return corpus.Errorf(corpus.Unavailable, "cannot listen at %s (%w); if Tercet is running already, use that one, or give --listen another port", a.Listen, err)
	}
	base := a.base(listener.Addr().(*net.TCPAddr))
	if err := errors.Join(s.Accounts.SetAddress(ctx, base), ready(base)); err != nil {
		return errors.Join(err, listener.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() { s.Jobs.Serve(ctx) })
	background.Go(func() { s.Backups.Serve(ctx) })
	background.Go(func() { s.Eraser.Serve(ctx) })
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
	failed := make(chan error, 1)
	go func() {
		if a.TLSCert != "" {
			failed <- server.ServeTLS(listener, a.TLSCert, a.TLSKey)
		} else {
			failed <- server.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (a address) base(listening *net.TCPAddr) string {
	if a.URL != nil {
		return a.URL.Scheme + "://" + a.URL.Host
	}
	host, scheme := listening.String(), "http://"
	if listening.IP.IsUnspecified() {
		host = fmt.Sprint("127.0.0.1:", listening.Port)
	}
	if a.TLSCert != "" {
		scheme = "https://"
	}
	return scheme + host
}
