package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// importBatch is how many tasks are written between two looks at whether to stop.
const importBatch = 2000

// writeTasks goes over the tasks in passes, since a link or a line of history may name a later one.
func (im *importer) writeTasks(ctx context.Context) error {
	if err := im.assignNumbers(); err != nil {
		return err
	}
	im.assignRanks()
	if err := im.reserveIDs(&im.nextTask, "tasks", im.report.Tasks); err != nil {
		return err
	}
	if err := im.reserveIDs(&im.nextComment, "comments", im.report.Comments); err != nil {
		return err
	}
	passes := []func([]*importedTask) error{
		func(some []*importedTask) error { return sliceutil.ForEach(some, im.writeTask) },
		im.fillTasks,
		im.refreshTasks,
	}
	done := 0
	for _, pass := range passes {
		for some := range slices.Chunk(im.newTasks, importBatch) {
			if err := checkNotStopped(ctx); err != nil {
				return err
			}
			if err := pass(some); err != nil {
				return err
			}
			if err := im.flush(); err != nil {
				return err
			}
			done += len(some)
			if im.how.Progress != nil {
				im.how.Progress(done/len(passes), len(im.newTasks))
			}
		}
	}
	if err := sliceutil.ForEach(slices.Collect(maps.Values(im.existingParents)), im.refresh); err != nil || !im.isExport {
		return err
	}
	return im.checkRules()
}

func (im *importer) reserveIDs(next *store.RowID, table string, n int) error {
	first, err := im.Reserve(table, n)
	*next = store.RowID(first)
	return err
}

func checkNotStopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return Unavailable.Errorf("The import was stopped, and nothing of it was kept.")
	}
	return nil
}

// assignNumbers leaves the project's last number to be stored with its last event.
func (im *importer) assignNumbers() error {
	last := im.into.LastNumber
	taken := map[int64]bool{}
	for _, n := range im.newTasks {
		n.number = last + 1
		if im.isExport && im.intoEmpty {
			n.number = n.Number
			if taken[n.number] {
				return damaged(im.where(n), Invalid.Errorf("Another task has its number."))
			}
			taken[n.number] = true
		}
		last = max(last, n.number)
	}
	if im.isExport && im.intoEmpty {
		last = max(last, min(im.from.LastNumber, maxNumber))
	}
	im.into.LastNumber = last
	return nil
}

// assignRanks keeps within what lastPlace gives afterwards, since every task comes with an event.
func (im *importer) assignRanks() {
	endedAt := func(n *importedTask) store.Instant {
		if im.isExport || n.ended == "" {
			return 0
		}
		return instantOr(n.Ending.At, 0)
	}
	order := slices.SortedStableFunc(slices.Values(im.newTasks), func(a, b *importedTask) int {
		return cmp.Or(cmp.Compare(endedAt(b), endedAt(a)), cmp.Compare(a.Place, b.Place))
	})
	for i, n := range order {
		n.rank = im.into.lastPlace() + int64(i)*rankGap
		if n.ended != "" {
			n.rank = -im.into.lastPlace() - int64(len(order)-1-i)*rankGap
		}
	}
}

// publicID keeps an export's id if it can.
func (im *importer) publicID(table, id string) (string, error) {
	if !im.isExport || !im.intoEmpty || id == "" || idAtEnd(id) != id {
		return textutil.NewID(), nil
	}
	if taken, err := im.Exists(`SELECT 1 FROM `+table+` WHERE public_id = $1`, id); taken || im.keptIDs[id] || err != nil {
		return textutil.NewID(), err
	}
	im.keptIDs[id] = true
	return id, nil
}

var importedTaskColumns = `tasks (` + textutil.Join(taskColumns()) + `, id)`

// writeTask stores a task's row, after its parent's.
func (im *importer) writeTask(n *importedTask) error {
	if n.row != nil {
		return nil
	}
	if n.parent != nil {
		if err := im.writeTask(n.parent); err != nil {
			return err
		}
	}
	t, err := im.rowOf(n)
	if err != nil {
		return err
	}
	if n.ended == "" && t.home.Stage != BacklogStage {
		t.readyAt = instantOr(n.ReadyAt, 0)
	}
	t.id, im.nextTask = im.nextTask, im.nextTask+1
	n.row, n.id, n.node.id = t, t.id, t.id
	im.queueRow(importedTaskColumns, append(t.values(), t.id)...)
	for up := n.node; up != nil; up = up.parent {
		im.queueRow(`lineage (ancestor_id, task_id)`, up.id, t.id)
	}
	return nil
}

func (im *importer) fillTasks(some []*importedTask) error {
	im.unindexed = nil
	if err := sliceutil.ForEach(some, im.writeParts); err != nil {
		return err
	}
	texts := make([]document, len(some))
	for i, n := range some {
		texts[i] = n.row.searched(n.Description, n.Labels, n.SourceFields)
	}
	if err := im.indexAll(taskTerms, texts...); err != nil {
		return err
	}
	return im.indexAll(commentTerms, im.unindexed...)
}

// writeParts stores all that hangs on a task's row.
func (im *importer) writeParts(n *importedTask) error {
	t := n.row
	if origin := im.linkOrigin(n.ID); origin != "" && t.publicID != n.ID {
		n.Origins = append(n.Origins, origin)
	}
	for _, origin := range n.Origins {
		if fresh, err := im.reserveOrigin(origin); err != nil {
			return err
		} else if fresh {
			im.queueRow(`origins (project_id, origin, task_id)`, t.project.ID, origin, t.id)
		}
	}
	for _, l := range n.blockers {
		im.queueRow(`blockers (task_id, blocker_id, by_person)`, t.id, l.to.id, !l.byAssistant)
	}
	if n.Description != "" {
		im.queueRow(`descriptions (task_id, body)`, t.id, n.Description)
	}
	if len(n.SourceFields) > 0 {
		im.queueRow(`source_fields (task_id, fields)`, t.id, store.JSON(&n.SourceFields))
	}
	for _, item := range n.Checklist {
		im.queueRow(`checklist_items (task_id, text, done)`, t.id, item.Text, item.Done)
	}
	for _, label := range n.Labels {
		id, err := im.label(label)
		if err != nil {
			return err
		}
		im.queueRow(`task_labels (task_id, label_id)`, t.id, id)
	}
	return im.writeActivity(n)
}

// reserveOrigin reports whether no other task has it. Of a new task's origins, only a key can be an earlier import's.
func (im *importer) reserveOrigin(origin string) (bool, error) {
	if im.origins[origin] {
		return false, nil
	}
	im.origins[origin] = true
	if im.intoEmpty || !strings.HasPrefix(origin, keyOrigin) {
		return true, nil
	}
	id, err := im.byOrigin(origin)
	return id == 0, err
}

func (im *importer) refreshTasks(some []*importedTask) error {
	added := map[*column]int{}
	for _, n := range some {
		if t := n.row; !t.archived {
			t.counted = t.column
			added[t.column]++
		}
	}
	for c, n := range added {
		if err := im.recount(c, n); err != nil {
			return err
		}
	}
	return sliceutil.ForEach(some, im.refreshTask)
}

// refreshTask stores a task again only if its links, questions or claim make a difference to it, which for most they do not.
func (im *importer) refreshTask(n *importedTask) error {
	t := n.row
	if n.ended != "" {
		return nil
	}
	// Not kept, since that would be large for a whole file's tasks.
	t.stored = t.values()
	defer func() { t.stored = nil }()
	if _, err := im.derive(t); err != nil || t.status == Working && !t.blocked && !t.ready && t.claim == nil {
		return err
	}
	return im.refresh(t)
}

func (im *importer) checkRules() error {
	if len(im.newTasks) == 0 {
		return nil
	}
	first := slices.MinFunc(im.newTasks, func(a, b *importedTask) int { return cmp.Compare(a.id, b.id) })
	problems, err := im.brokenTaskRules(im.into, first.id)
	if len(problems) == 0 {
		return err
	}
	n := im.newTasks[slices.IndexFunc(im.newTasks, func(n *importedTask) bool { return n.row.key() == problems[0].tasks[0] })]
	return damaged(im.where(n), Invalid.Errorf("%s", problems[0].rule))
}

// pendingRows holds an import's rows for one table until many can share a statement.
type pendingRows struct {
	into   string
	values []any
}

// add queues a row. Tables are written in the order in which they were first added to.
func (im *importer) queueRow(into string, values ...any) {
	i := slices.IndexFunc(im.pending, func(p pendingRows) bool { return p.into == into })
	if i < 0 {
		i, im.pending = len(im.pending), append(im.pending, pendingRows{into: into})
	}
	im.pending[i].values = append(im.pending[i].values, values...)
}

func (im *importer) flush() error {
	defer func() { im.pending = nil }()
	return sliceutil.ForEach(im.pending, func(p pendingRows) error { return im.Insert(p.into, p.values) })
}
