// Package cluster runs a PostgreSQL server of its own, for the benchmark and for tests that stop one.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// The signals that stop PostgreSQL. After an immediate stop it recovers as from a crash.
const (
	FastStop      = syscall.SIGINT
	ImmediateStop = syscall.SIGQUIT
)

// ErrUnavailable says that this machine lacks what a cluster needs.
var ErrUnavailable = errors.New("PostgreSQL cannot be started here")

// Cluster is a server on a port of 127.0.0.1, with its files in the temporary folder. It asks for no password.
type Cluster struct {
	// Host is its address and port.
	Host string

	programs, dir string
	attributes    *syscall.SysProcAttr
	settings      []string
	server        *exec.Cmd // nil while it is stopped
	exited        chan struct{}
}

// New makes a cluster and starts it, with settings such as "fsync=on". The caller must [Cluster.Remove] it.
func New(ctx context.Context, settings ...string) (_ *Cluster, err error) {
	c := &Cluster{settings: settings}
	if c.programs, err = findPrograms(); err != nil {
		return nil, err
	}
	if c.Host, err = freeAddress(ctx); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "docket-postgres-"); err != nil {
		return nil, err
	}
	if err := c.initialize(ctx); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// findPrograms returns the folder of initdb. Debian keeps it off the PATH.
func findPrograms() (string, error) {
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // only a malformed pattern is an error
	for _, name := range append([]string{"initdb"}, debian...) {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Dir(path), nil
		}
	}
	return "", fmt.Errorf("%w: there is no initdb on the PATH or under /usr/lib/postgresql", ErrUnavailable)
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (c *Cluster) initialize(ctx context.Context) (err error) {
	if c.attributes, err = handOver(c.dir); err != nil {
		return err
	}
	initdb := c.command(ctx, "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	if printed, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, printed)
	}
	return c.Start(ctx)
}

// command outlives ctx, since a program that is killed would leave its children writing in the folder.
func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(c.programs, program), append([]string{"-D", c.dir}, args...)...)
	cmd.Dir, cmd.SysProcAttr = c.dir, c.attributes
	return cmd
}

// Start starts a stopped server, and returns once it answers.
func (c *Cluster) Start(ctx context.Context) error {
	host, port, err := net.SplitHostPort(c.Host)
	if err != nil {
		return err
	}
	server := c.command(ctx, "postgres", "-h", host, "-p", port, "-k", "")
	for _, setting := range c.settings {
		server.Args = append(server.Args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(c.dir, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server.Stderr = log
	if err := server.Start(); err != nil {
		return err
	}
	c.server, c.exited = server, make(chan struct{})
	go func() {
		_ = server.Wait() // its log says more
		close(c.exited)
	}()
	if err := c.awaitAnswer(ctx); err != nil {
		printed, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start (%w): %s", err, printed)
	}
	return nil
}

func (c *Cluster) awaitAnswer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for c.Exec(ctx, "postgres", "SELECT") != nil {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-c.exited:
			return errors.New("it ended")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Stop signals the server, if it is running, and waits for its end.
func (c *Cluster) Stop(signal syscall.Signal) {
	if c.server == nil {
		return
	}
	if c.server.Process.Signal(signal) != nil {
		_ = c.server.Process.Kill() // it has ended, or the system has no signals
	}
	<-c.exited
	c.server = nil
}

// Remove stops the server and deletes its files.
func (c *Cluster) Remove() {
	c.Stop(ImmediateStop)
	_ = os.RemoveAll(c.dir) // what stays is in the temporary folder
}

// PID is that of the running server's first process, which is the parent of the rest.
func (c *Cluster) PID() int { return c.server.Process.Pid }

// URL is the address of a database at a cluster's Host, or at a proxy's.
func URL(host, database string) string {
	return "postgres://postgres@" + host + "/" + database + "?sslmode=disable"
}

// Exec runs a statement in a database.
func (c *Cluster) Exec(ctx context.Context, database, statement string) error {
	conn, err := pgx.Connect(ctx, URL(c.Host, database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
