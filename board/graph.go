package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// node is a task in the graph of who waits for whom, held in memory for work on a whole project. See [step].
type node struct {
	id       store.RowID
	parent   *node
	children []*node
	blockers []*edge

	start, end vertex
}

// edge leads to a blocker.
type edge struct {
	to *node
	// settled links are never the ones to be cut.
	settled, cut bool
	byAssistant  bool
	name         string // of the blocker, in the file
}

// vertex is how far a search has come with a task's start or its end.
type vertex struct {
	node         *node
	next         int
	onPath, done bool
}

func (n *node) setParent(parent *node) {
	n.parent, parent.children = parent, append(parent.children, n)
}

// follow gives the vertex that v's next edge leads to, or nil after its last. The link is set if that edge is one.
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

// cutCycles marks links as cut until no tasks wait for each other. Each edge is passed once, so it takes linear time.
// The settled links must have no cycle among themselves, and parents none.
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

// cutLatest goes back along a path that has closed on itself to the last link that may be cut.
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

// loadGraph gives a project's tasks by their rows.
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
