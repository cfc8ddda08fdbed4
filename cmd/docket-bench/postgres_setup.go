package main

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/procfs"

	"docket/cmd/internal/cluster"
)

// postgres is the benchmark's own PostgreSQL server.
type postgres struct {
	*cluster.Cluster
	databases int
}

func startPostgres(ctx context.Context) (*postgres, error) {
	c, err := cluster.New(ctx, "fsync=on", "synchronous_commit=on", "max_connections=200")
	return &postgres{Cluster: c}, err
}

// emptyTemplate is the database that PostgreSQL keeps empty.
const emptyTemplate = "template0"

// clone makes a database like another, and returns its name.
func (p *postgres) clone(ctx context.Context, template string) (string, error) {
	p.databases++
	name := fmt.Sprint("bench", p.databases)
	return name, p.Exec(ctx, "postgres", "CREATE DATABASE "+name+" TEMPLATE "+template)
}

// cpu is the time that all of the server's processes have used, with those that have ended.
func (p *postgres) cpu() (used time.Duration, known bool) {
	all, err := procfs.AllProcs()
	if err != nil {
		return 0, false
	}
	const tick = 10 * time.Millisecond
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil && (stat.PID == p.PID() || stat.PPID == p.PID()) {
			used += (time.Duration(stat.UTime+stat.STime) + time.Duration(stat.CUTime+stat.CSTime)) * tick
		}
	}
	return used, true
}

// move copies a SQLite database to a new one here. drop deletes that.
func (p *postgres) move(ctx context.Context, docket binary, from database) (_ database, drop func(), _ error) {
	name, err := p.clone(ctx, emptyTemplate)
	if err != nil {
		return database{}, nil, err
	}
	to := database{cluster.URL(p.Host, name), from.size}
	_, err = docket.output(ctx, "copy", "--db", from.path, "--to", to.path)
	return to, func() { _ = p.Exec(ctx, "postgres", "DROP DATABASE "+name+" WITH (FORCE)") }, err // the cluster goes in any case
}

// workBoard is a seeded board in one binary's schema, with an empty project and a token for each client.
type workBoard struct {
	docket binary
	tokens []string
	file   database
	// template is the name of its copy on PostgreSQL, which each load clones.
	template string
}

func (p *postgres) newWorkBoard(ctx context.Context, docket binary, file database, export string) (w workBoard, err error) {
	w = workBoard{docket: docket, file: file}
	if err := docket.importSeeded(ctx, file, export); err != nil {
		return w, err
	}
	for i := range cycleClients {
		if _, err := docket.output(ctx, "project", "add", workProject(i), "--name", workProject(i), "--db", file.path); err != nil {
			return w, err
		}
	}
	if w.tokens, err = docket.addAssistants(ctx, file, cycleClients); err != nil {
		return w, err
	}
	if w.template, err = p.clone(ctx, emptyTemplate); err != nil {
		return w, err
	}
	_, err = docket.output(ctx, "copy", "--db", file.path, "--to", cluster.URL(p.Host, w.template))
	return w, err
}

// serve starts nodes on a new clone of a board. They reach it at host, which is the server's or a proxy's.
func (p *postgres) serve(ctx context.Context, w workBoard, host string, count int) (nodes []*server, _ error) {
	name, err := p.clone(ctx, w.template)
	if err != nil {
		return nil, err
	}
	for range count {
		node, err := w.docket.serve(ctx, database{cluster.URL(host, name), w.file.size})
		if err != nil {
			stopAll(nodes)
			return nil, err
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

func stopAll(nodes []*server) {
	for _, node := range nodes {
		node.stop()
	}
}
