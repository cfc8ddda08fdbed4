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
	"docket/board/reference"
	"docket/board/tasklink"
)

// Tasks are written in batches of at most importBatch, and of about importBatchBytes of texts. Between batches, an import reports
// progress and checks whether to stop.
const (
	importBatch      = 2000
	importBatchBytes = 4 << 20
)

var importedTaskColumns = `tasks (` + textutil.Join(taskColumns()) + `, id)`

// pendingRows holds the queued rows of one table, so that many can be inserted by one statement.
type pendingRows struct {
	into   string
	values []any
}

// writeTasks stores the new tasks in passes: their rows, then their parts, then what is derived from those. All rows come
// first, since a link or an event may name a later task.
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
	// The ids keep the file's order, even where a parent has to be written before an earlier subtask.
	for i, n := range im.newTasks {
		n.id = im.nextTask + store.RowID(i)
	}
	passes := []func([]*importedTask) error{
		func(some []*importedTask) error { return sliceutil.ForEach(some, im.writeTask) },
		im.fillTasks,
		im.indexOutcomesAndQuestions,
		im.refreshTasks,
	}
	done := 0
	for _, pass := range passes {
		for some := range im.batches {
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
	if err := sliceutil.ForEach(slices.Collect(maps.Values(im.existingParents)), im.refresh); err != nil {
		return err
	}
	if err := im.writeStuck(); err != nil {
		return err
	}
	if !im.isExport {
		return nil
	}
	if err := sliceutil.ForEach(im.blankAgain, im.blankQuestion); err != nil {
		return err
	}
	return im.checkRules()
}

func (im *importer) batches(yield func([]*importedTask) bool) {
	start, size := 0, int64(0)
	for i, n := range im.newTasks {
		size += n.texts.size
		if end := i + 1; end-start == importBatch || size >= importBatchBytes || end == len(im.newTasks) {
			if !yield(im.newTasks[start:end]) {
				return
			}
			start, size = end, 0
		}
	}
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

// assignNumbers gives each new task the number in its key. It updates the project's last number in memory, and
// [importer.write] stores that.
func (im *importer) assignNumbers() error {
	last := max(im.into.LastNumber, im.lastDeleted)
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

// assignRanks orders the new tasks in their columns: open ones below the existing cards, and ended ones above them, latest
// first. The ranks cannot clash with later ones from [project.bottomRank], since each task adds at least one event.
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
		n.rank = im.into.bottomRank() + int64(i)*rankGap
		if n.ended != "" {
			n.rank = -im.into.bottomRank() - int64(len(order)-1-i)*rankGap
		}
	}
}

// publicID returns the id for a new row of a table: the export's own if the project is empty and that id is free, or else a
// new one.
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
	t.id, n.row, n.node.id = n.id, t, n.id
	im.queueRow(importedTaskColumns, append(t.values(), t.id)...)
	for up := n.node; up != nil; up = up.parent {
		im.queueRow(`lineage (ancestor_id, task_id)`, up.id, t.id)
	}
	return nil
}

// fillTasks stores the parts of some tasks, and adds the tasks and their comments to the search index.
func (im *importer) fillTasks(some []*importedTask) error {
	im.unindexed = nil
	if err := sliceutil.ForEach(some, im.writeParts); err != nil {
		return err
	}
	texts := make([]document, len(some))
	for i, n := range some {
		texts[i] = n.row.searchDocument(n.Description, n.Labels, n.SourceFields, checklistTexts(n.Checklist)...)
		// These are most of a file, and SQLite's cache grows as they are written.
		n.dropTexts()
		n.SourceFields = nil
	}
	if err := im.indexAll(taskTerms, texts...); err != nil {
		return err
	}
	return im.indexAll(commentTerms, im.unindexed...)
}

// indexOutcomesAndQuestions adds the rest of some tasks to the search index, once their parts are stored.
func (im *importer) indexOutcomesAndQuestions(some []*importedTask) error {
	var withOutcomes, questions []store.RowID
	for _, n := range some {
		if n.texts.outcomeWords {
			withOutcomes = append(withOutcomes, n.id)
		}
		if n.texts.questions {
			ids, err := im.QueryIDs(`SELECT id FROM questions WHERE task_id = $1 AND NOT permission`, n.id)
			if err != nil {
				return err
			}
			questions = append(questions, ids...)
		}
	}
	if err := im.replaceTerms(outcomeTerms, withOutcomes...); err != nil {
		return err
	}
	return im.replaceTerms(questionTerms, questions...)
}

// writeParts stores what belongs to a task outside its row: origins, blockers, description, source fields, checklist, labels
// and activity.
func (im *importer) writeParts(n *importedTask) error {
	if err := n.LoadTexts(); err != nil {
		return err
	}
	t := n.row
	if origin := im.linkOrigin(n.ID); origin != "" && t.publicID != n.ID {
		n.Origins = append(n.Origins, origin)
	}
	for _, origin := range n.Origins {
		fresh, err := im.reserveOrigin(origin)
		if err != nil {
			return err
		}
		if fresh {
			im.queueRow(`origins (project_id, origin, task_id)`, t.project.ID, origin, t.id)
		}
	}
	for _, l := range n.blockers {
		im.queueRow(`blockers (task_id, blocker_id, by_person)`, t.id, l.to.id, !l.byAssistant)
	}
	if n.Description != "" {
		im.queueRow(`descriptions (task_id, body)`, t.id, n.Description)
		im.queueRow(reference.Columns, reference.Source{Task: t.id}.Rows(n.Description)...)
	}
	if n.ResultSchema != "" {
		im.queueRow(`result_schemas (task_id, body)`, t.id, n.ResultSchema)
	}
	if fields := n.SourceFields; len(fields) > 0 { // a copy, since the task's are dropped before the row is written
		im.queueRow(`source_fields (task_id, fields)`, t.id, store.JSON(&fields))
	}
	for _, item := range n.Checklist {
		im.queueRow(`checklist_items (task_id, text, done)`, t.id, item.Text, item.Done)
	}
	for _, l := range n.Links {
		im.queueRow(tasklink.Columns, l.Row(t.id)...)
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

// reserveOrigin reports whether an origin is free, and marks it as taken. Only a key origin is looked up in the database: a
// task with any other origin that is there would not be new.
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

// refreshTasks adds some tasks to their columns' counts, and refreshes each.
func (im *importer) refreshTasks(some []*importedTask) error {
	added := map[columnShare]int{}
	for _, n := range some {
		n.row.counted = n.row.columnShare()
		added[n.row.counted]++
	}
	for counted, times := range added {
		if err := im.addToColumnCounts(counted, times); err != nil {
			return err
		}
	}
	if err := sliceutil.ForEach(some, im.applyPolicyTo); err != nil {
		return err
	}
	return sliceutil.ForEach(some, im.refreshTask)
}

// refreshTask derives an open task's status and readiness. It stores the task again only if it is waiting, blocked, ready or
// claimed, which most are not.
func (im *importer) refreshTask(n *importedTask) error {
	t := n.row
	if n.ended != "" {
		return nil
	}
	// The copy of the stored values is dropped afterwards, since one for every task of a file would take much memory.
	t.stored = t.values()
	defer func() { t.stored = nil }()
	if _, err := im.derive(t); err != nil {
		return err
	}
	if t.status == Working && !t.blocked && !t.ready && t.claim == nil {
		return nil
	}
	return im.refresh(t)
}

// checkRules runs the integrity checks on the tasks just written, and refuses an export that breaks one.
func (im *importer) checkRules() error {
	if len(im.newTasks) == 0 {
		return nil
	}
	first := slices.MinFunc(im.newTasks, func(a, b *importedTask) int { return cmp.Compare(a.id, b.id) })
	problems, err := im.brokenTaskRules(im.into, first.id)
	if err != nil {
		return err
	}
	if len(problems) == 0 {
		return nil
	}
	n := im.newTasks[slices.IndexFunc(im.newTasks, func(n *importedTask) bool { return n.row.key() == problems[0].tasks[0] })]
	return damaged(im.where(n), Invalid.Errorf("%s", problems[0].rule))
}

// queueRow queues a row for flush, which writes the tables in the order in which each got its first row.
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
