package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// A process is a running command whose memory is watched. The kernel's own account of a finished
// child would not do: it starts from the parent's size.
type process struct {
	cmd  *exec.Cmd
	log  bytes.Buffer
	peak atomic.Int64
	done chan struct{}
	err  error
}

func launch(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); err != nil {
			p.err = fmt.Errorf("%s: %w\n%s", cmd, err, p.log.Bytes()[max(0, p.log.Len()-2000):])
		}
	}()
	go func() {
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-p.done:
				return
			case <-tick:
				for _, pid := range p.family() {
					p.peak.Store(max(p.peak.Load(), highWater(pid)))
				}
			}
		}
	}()
	return p, nil
}

// family lists the process and its children, such as a server's worker.
func (p *process) family() []int {
	pids := []int{p.cmd.Process.Pid}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pids[0]))
	if err != nil {
		return pids // it has just ended
	}
	for field := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// highWater is the most bytes that a process has had resident, or 0 once it has ended.
func highWater(pid int) (bytes int64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	if _, scanErr := fmt.Sscan(rest, &bytes); err != nil || scanErr != nil {
		return 0
	}
	return bytes << 10
}

// memory is the peak of the largest process in the family.
func (p *process) memory() float64 { return float64(p.peak.Load()) }

// kill ends the family at once, and may be called again.
func (p *process) kill() (err error) {
	select {
	case <-p.done:
		return nil
	default:
	}
	for _, pid := range p.family() {
		member, failure := os.FindProcess(pid)
		if failure == nil {
			failure = member.Signal(syscall.SIGKILL)
		}
		if !errors.Is(failure, os.ErrProcessDone) {
			err = errors.Join(err, failure)
		}
	}
	<-p.done
	return err
}

// cost is what a step took.
type cost struct {
	seconds, memory float64
	cutShort        bool
}

// measure runs a command to its end.
func measure(cmd *exec.Cmd) (cost, error) {
	start := time.Now()
	p, err := launch(cmd)
	if err != nil {
		return cost{}, err
	}
	<-p.done
	return cost{seconds: time.Since(start).Seconds(), memory: p.memory()}, p.err
}

// A server is a process that answers HTTP on loopback.
type server struct {
	*process
	url     string
	startUp time.Duration
}

// serve starts a command on a free port, and waits for its first page.
func serve(ctx context.Context, command func(ctx context.Context, port string) *exec.Cmd) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if err := listener.Close(); err != nil {
		return nil, err
	}
	s, start := &server{url: "http://127.0.0.1:" + port}, time.Now()
	// The caller kills it, with its children.
	if s.process, err = launch(command(context.WithoutCancel(ctx), port)); err != nil {
		return nil, err
	}
	for {
		_, err := client{base: s.url}.send(ctx, http.MethodGet, "/", "", nil)
		if s.startUp = time.Since(start); err == nil {
			return s, nil
		}
		if !errors.Is(err, syscall.ECONNREFUSED) {
			return nil, errors.Join(err, s.kill(), s.err)
		}
		select {
		case <-s.done:
			return nil, errors.Join(errors.New("the server ended before its first page"), s.err)
		case <-time.After(time.Millisecond + s.startUp/100):
		}
	}
}

// within measures a call to a server, and gives up on it at a limit.
func within(ctx context.Context, s *server, limit time.Duration, call func(context.Context) error) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	took, err := timed(func() error { return call(ctx) })
	if errors.Is(err, context.DeadlineExceeded) {
		return cost{seconds: took.value, memory: s.memory(), cutShort: true}, nil
	}
	return cost{seconds: took.value, memory: s.memory()}, err
}
