package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/cmd/internal/cluster"
)

const (
	cycleClients = 8
	manyNodes    = 3
	addedDelay   = time.Millisecond
)

// comparison is the part postgres while it runs. Its loads alternate in pairs, since a node that rested
// for longer would close its connections, and then spend its round preparing statements again.
type comparison struct {
	*bench
	pg     *postgres
	result table
}

// postgres compares PostgreSQL with SQLite, a distant database with a near one, and three nodes with one.
func (b *bench) postgres(ctx context.Context) (table, error) {
	pg, err := startPostgres(ctx)
	if errors.Is(err, cluster.ErrUnavailable) {
		return table{title: "skipped", notes: []string{err.Error() + "."}}, nil
	} else if err != nil {
		return table{}, err
	}
	defer pg.Remove()
	// Beside the cluster, so that both databases sync to one disk. PostgreSQL's user may be unable to reach --data.
	folder, err := os.MkdirTemp("", "docket-sqlite-")
	if err != nil {
		return table{}, err
	}
	defer os.RemoveAll(folder)
	c := &comparison{bench: b, pg: pg, result: table{
		title:   fmt.Sprintf("%d clients create, claim, get and finish, beside %s tasks; medians of %d rounds", cycleClients, count(b.Medium), b.Rounds),
		columns: []string{"tasks/s", "node CPU/task", "database CPU/task", "round trips", "ratio"},
	}}
	boards, err := c.workBoards(ctx, folder)
	if err != nil {
		return table{}, err
	}
	if err := c.withSQLite(ctx, boards[0]); err != nil {
		return table{}, err
	}
	if err := c.withMoreNodes(ctx, boards[0]); err != nil {
		return table{}, err
	}
	var trips []tripCounts
	for _, w := range boards {
		counted, err := c.withDelay(ctx, w)
		if err != nil {
			return table{}, fmt.Errorf("%s: %w", w.docket, err)
		}
		trips = append(trips, counted)
	}
	c.addTrips(boards, trips)
	c.result.note("A ratio of rates is to the row above, round by round: the median, and the quartiles in brackets.")
	c.result.note("Both databases sync each commit, under %s. If that is in memory, set TMPDIR to a folder on a disk.", os.TempDir())
	return c.result, nil
}

// workBoards makes one for --docket, and one for each --against.
func (c *comparison) workBoards(ctx context.Context, folder string) (boards []workBoard, _ error) {
	export, err := c.exportSeeded(ctx, c.Medium)
	if err != nil {
		return nil, err
	}
	for i, docket := range append([]binary{c.Docket}, c.Against...) {
		c.logf("postgres: importing %s tasks with %s", count(c.Medium), docket)
		w, err := c.pg.newWorkBoard(ctx, docket, database{filepath.Join(folder, fmt.Sprint(i, ".db")), c.Medium}, export)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", docket, err)
		}
		boards = append(boards, w)
	}
	return boards, nil
}

func (c *comparison) withSQLite(ctx context.Context, w workBoard) error {
	onFile, err := w.docket.serve(ctx, w.file)
	if err != nil {
		return err
	}
	defer onFile.stop()
	nodes, err := c.pg.serve(ctx, w, c.pg.Host, 1)
	if err != nil {
		return err
	}
	defer stopAll(nodes)
	return c.compare(ctx, 0.4,
		side{"SQLite, one project", cycleLoad([]*server{onFile}, w.tokens, 1), 1},
		c.onPostgres("PostgreSQL, one project", w, nodes, 1))
}

func (c *comparison) withMoreNodes(ctx context.Context, w workBoard) error {
	one, err := c.pg.serve(ctx, w, c.pg.Host, 1)
	if err != nil {
		return err
	}
	defer stopAll(one)
	many, err := c.pg.serve(ctx, w, c.pg.Host, manyNodes)
	if err != nil {
		return err
	}
	defer stopAll(many)
	spread := c.onPostgres(fmt.Sprintf("%d nodes, %d projects", manyNodes, cycleClients), w, many, cycleClients)
	if err := c.compare(ctx, 0.9, c.onPostgres(fmt.Sprintf("1 node, %d projects", cycleClients), w, one, cycleClients), spread); err != nil {
		return err
	}
	if nodes, database := spread.cpuPerTask(); database > 0 {
		c.result.note("A task that one of the %d nodes serves costs that node %s.", manyNodes, strings.Join(spread.cpuOfEachNode(), ", "))
		c.result.note("By CPU alone, each core of the database would serve %s tasks a second, and keep %s cores of nodes busy. Locks and the disk may allow less.",
			count(1/database.Seconds()), ratio(nodes.Seconds()/database.Seconds()))
	}
	return nil
}

// withDelay puts a proxy before both sides, so that only the delay differs. It also counts the round trips there.
func (c *comparison) withDelay(ctx context.Context, w workBoard) (tripCounts, error) {
	var proxies []*proxy
	var sides []side
	for _, delay := range []time.Duration{0, addedDelay} {
		p, err := startProxy(ctx, c.pg.Host, delay)
		if err != nil {
			return tripCounts{}, err
		}
		defer p.stop()
		nodes, err := c.pg.serve(ctx, w, p.host, 1)
		if err != nil {
			return tripCounts{}, err
		}
		defer stopAll(nodes)
		name := fmt.Sprintf("%s, %d ms added, one project", w.docket.name(), delay.Milliseconds())
		proxies, sides = append(proxies, p), append(sides, c.onPostgres(name, w, nodes, 1))
	}
	if err := c.compare(ctx, 0, sides[0], sides[1]); err != nil {
		return tripCounts{}, err
	}
	c.result.note("For %s, the proxy held each message for %s on average, against %s with no delay.",
		w.docket.name(), millis(proxies[1].meanHold()), millis(proxies[0].meanHold()))
	c.logf("postgres: counting round trips")
	alone := &cycle{client: sides[0].server.client(w.tokens[0]), project: workProject(1)}
	return proxies[0].countTrips(ctx, alone, min(c.Samples, tripSamples))
}

// side is one of two loads that are compared. Its meters are its nodes', and then the database's if that is PostgreSQL.
type side struct {
	name string
	*load
	nodes int
}

func (c *comparison) onPostgres(name string, w workBoard, nodes []*server, projects int) side {
	l := cycleLoad(nodes, w.tokens, projects)
	l.meters = append(l.meters, c.pg.cpu)
	return side{name, l, len(nodes)}
}

// compare measures two sides and adds their rows. least is the target for the ratio of their rates, or 0.
func (c *comparison) compare(ctx context.Context, least float64, base, other side) error {
	if err := c.interleave(ctx, "postgres: "+other.name, c.PostgresDuration, []*load{base.load, other.load}); err != nil {
		return err
	}
	var goal target
	if least > 0 {
		goal = judge(fmt.Sprint("ratio at least ", least), median(pairedRatios(other.load, base.load, round.rate)) >= least)
	}
	c.result.add(base.name, target{}, append(base.figures(), blank, blank)...)
	c.result.add(other.name, goal, append(other.figures(), blank, pairedRatio(other.load, base.load, round.rate))...)
	return nil
}

func (s side) figures() []string {
	var rates []float64
	for _, r := range s.rounds {
		rates = append(rates, tasksIn(r.rate()))
	}
	nodes, database := s.cpuPerTask()
	switch {
	case !s.rounds[0].cpuKnown:
		return []string{count(median(rates)), notReported, notReported}
	case len(s.meters) == s.nodes:
		return []string{count(median(rates)), millis(nodes), blank}
	}
	return []string{count(median(rates)), millis(nodes), millis(database)}
}

// cpuPerTask is over all rounds, since the system counts CPU time in steps that are too coarse for one.
func (s side) cpuPerTask() (nodes, database time.Duration) {
	var calls int64
	for _, r := range s.rounds {
		calls += r.calls
		for i, used := range r.metered {
			if i < s.nodes {
				nodes += used
			} else {
				database += used
			}
		}
	}
	return perTask(nodes, calls), perTask(database, calls)
}

// cpuOfEachNode divides each node's CPU by the tasks of its own clients.
func (s side) cpuOfEachNode() (each []string) {
	for node := range s.nodes {
		var used time.Duration
		var calls int64
		for _, r := range s.rounds {
			used += r.metered[node]
			for client := node; client < len(r.callsOf); client += s.nodes {
				calls += r.callsOf[client]
			}
		}
		each = append(each, millis(perTask(used, calls)))
	}
	return each
}

func perTask(used time.Duration, calls int64) time.Duration {
	return time.Duration(float64(used) / tasksIn(float64(calls)))
}
