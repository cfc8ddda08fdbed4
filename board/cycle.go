package board

import (
	"cmp"
	"slices"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// step is a node of the graph of who waits for whom. A task's end waits for its start and its subtasks' ends.
// Its start waits for its blockers' ends and its parent's start, which is how blockers are inherited.
// Ended tasks count too, since a person can reopen them.
type step struct {
	task  store.RowID
	start bool
}

// node is a task in the graph of who waits for whom, held in memory for work on a whole project. See [step].
type node struct {
	id       store.RowID
	parent   *node
	children []*node
	blockers []*edge

	start, end vertex
}

// edge is a link from a task to one of its blockers.
type edge struct {
	to *node
	// settled marks a link that [cutCycles] must keep, and cut one that it has dropped.
	settled, cut bool
	byAssistant  bool
	name         string // how the imported file names the blocker
}

// vertex is the state of the depth-first search at a task's start or end. next is the index of the edge to follow next.
type vertex struct {
	node         *node
	next         int
	onPath, done bool
}

// refuseCycles refuses blockers that would make tasks wait for each other. It searches depth first from the start of
// each task that has just been given blockers, since any new cycle must pass through one of those.
func (tx *tx) refuseCycles(tasks []*task) error {
	var path []step
	onPath, cleared := map[step]bool{}, map[step]bool{}
	var visit func(step) error
	visit = func(s step) error {
		if cleared[s] {
			return nil
		}
		if onPath[s] {
			return tx.cycleError(path[slices.Index(path, s):])
		}
		next, err := tx.waitsFor(s)
		if err != nil {
			return err
		}
		path, onPath[s] = append(path, s), true
		if err := sliceutil.ForEach(next, visit); err != nil {
			return err
		}
		path, cleared[s] = path[:len(path)-1], true
		return nil
	}
	return sliceutil.ForEach(tasks, func(t *task) error { return visit(step{t.id, true}) })
}

// waitsFor loads the steps that s waits for directly.
func (tx *tx) waitsFor(s step) ([]step, error) {
	ends, start := `SELECT id FROM tasks WHERE parent_id = $1 ORDER BY id`, s.task
	if s.start {
		parent, err := tx.QueryID(`SELECT parent_id FROM tasks WHERE id = $1`, s.task)
		if err != nil {
			return nil, err
		}
		ends, start = `SELECT blocker_id FROM blockers WHERE task_id = $1 ORDER BY blocker_id`, parent
	}
	next, err := store.LoadAll(tx.Tx, func(id store.RowID) (step, error) { return step{task: id}, nil }, ends, s.task)
	if start != 0 {
		next = append(next, step{start, true})
	}
	return next, err
}

// cycleError is the refusal that lists the tasks of a cycle, up to the first 20.
func (tx *tx) cycleError(cycle []step) error {
	const shown = 20
	cycle = slices.CompactFunc(cycle, func(a, b step) bool { return a.task == b.task })
	if len(cycle) == 1 || cycle[len(cycle)-1].task != cycle[0].task {
		cycle = append(cycle, cycle[0])
	}
	names, err := sliceutil.Map(cycle[:min(len(cycle), shown)], func(s step) (string, error) { return tx.nameInRefusal(s.task) })
	if err != nil {
		return err
	}
	if len(cycle) > shown {
		names = append(names, "…")
	}
	return Invalid.Errorf("These tasks would wait for each other for ever: %s. "+
		"A task waits for its blockers, its ancestors' blockers and its subtasks. Leave out one of the links.", strings.Join(names, " → "))
}

// nameInRefusal names a task in a refusal, without revealing one that is outside the caller's scope.
func (tx *tx) nameInRefusal(id store.RowID) (string, error) {
	ok, err := tx.inTaskScope(id)
	if err != nil {
		return "", err
	}
	if !ok {
		return outOfScope, nil
	}
	t, err := tx.task(id)
	if err != nil {
		return "", err
	}
	// The refusal rolls back a new task, so its key would mean nothing to the caller.
	if t.isNew {
		return textutil.Quote(cmp.Or(t.ref, t.title)), nil
	}
	return t.key(), nil
}

func (n *node) setParent(parent *node) {
	n.parent, parent.children = parent, append(parent.children, n)
}

// follow returns the vertex that v's next edge leads to, or nil if none is left. If that edge is a link to a blocker,
// it returns the link too.
func (v *vertex) follow() (*vertex, *edge) {
	n := v.node
	switch {
	case v == &n.end && v.next < len(n.children):
		return n.children[v.next].vertex(false), nil
	case v == &n.end && v.next == len(n.children):
		return n.vertex(true), nil
	case v == &n.start && v.next < len(n.blockers):
		return n.blockers[v.next].to.vertex(false), n.blockers[v.next]
	case v == &n.start && v.next == len(n.blockers) && n.parent != nil:
		return n.parent.vertex(true), nil
	}
	return nil, nil
}

func (n *node) vertex(start bool) *vertex {
	n.start.node, n.end.node = n, n
	if start {
		return &n.start
	}
	return &n.end
}

// cutCycles marks links to blockers as cut until no tasks wait for each other. Each edge is passed once, so it takes
// linear time. The parents and the settled links must not form a cycle by themselves.
func cutCycles(nodes []*node) {
	for _, n := range nodes {
		path := []*vertex{n.vertex(false)}
		for n.end.onPath = true; len(path) > 0; {
			v := path[len(path)-1]
			switch next, by := v.follow(); {
			case next == nil:
				v.onPath, v.done, path = false, true, path[:len(path)-1]
			case next.done || by != nil && by.cut:
				v.next++
			case next.onPath:
				path = cutLatest(path)
			default:
				next.onPath, path = true, append(path, next)
			}
		}
	}
}

// cutLatest breaks the cycle that a path has just closed. It cuts the path's last link that is not settled, and returns
// the path up to there.
func cutLatest(path []*vertex) []*vertex {
	for ; len(path) > 0; path = path[:len(path)-1] {
		v := path[len(path)-1]
		if _, by := v.follow(); by != nil && !by.settled {
			by.cut = true
			break
		}
		v.onPath = false
	}
	return path
}

// loadGraph loads a project's tasks with their parents and blockers, by row id. settled is set on every link.
func (tx *tx) loadGraph(p *project, settled bool) (map[store.RowID]*node, error) {
	graph := map[store.RowID]*node{}
	at := func(id store.RowID) *node {
		if graph[id] == nil {
			graph[id] = &node{id: id}
		}
		return graph[id]
	}
	_, err := sqldb.All(tx.SQL, func(r sqldb.Row) (none struct{}, err error) {
		var id, parent, blocker store.RowID
		err = r.Scan(&id, &parent, &blocker)
		if parent != 0 {
			at(id).setParent(at(parent))
		} else if n := at(id); blocker != 0 {
			n.blockers = append(n.blockers, &edge{to: at(blocker), settled: settled})
		}
		return none, err
	}, `SELECT id, parent_id, NULL FROM tasks WHERE project_id = $1
		UNION ALL SELECT t.id, NULL, b.blocker_id FROM tasks t JOIN blockers b ON b.task_id = t.id WHERE t.project_id = $1`, p.ID)
	return graph, err
}
