package board

import (
	"cmp"
	"maps"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// The values of importedTask.depth before findDepth has worked it out.
const (
	depthUnknown  = -1
	depthVisiting = -2
)

// planLinks decides each new task's parent, blockers and status. A link that cannot be made is noted in the task's source
// fields.
func (im *importer) planLinks() error {
	im.existingParents = map[store.RowID]*task{}
	im.warnOfLateBlockers()
	if err := sliceutil.ForEach(im.newTasks, im.findImportedBefore); err != nil {
		return err
	}
	for _, n := range im.byFileID {
		n.closedAtSource = im.isClosedAtSource(n)
	}
	for _, n := range im.newTasks {
		n.node, n.ended, n.depth = new(node), im.finalStatus(n), depthUnknown
		if n.Parent != "" {
			n.parent = im.byFileID[n.Parent]
			if n.parent == nil {
				im.unlink(n, "Parent", n.Parent, im.whyMissing(n.Parent))
			}
		}
	}
	if err := sliceutil.ForEach(im.newTasks, im.findDepth); err != nil {
		return err
	}
	if !im.isExport {
		im.keepParentsOpen()
	}
	if err := sliceutil.ForEach(im.newTasks, im.checkExistingParent); err != nil {
		return err
	}
	return im.planBlockers()
}

// whyMissing says why a link leads to no task.
func (im *importer) whyMissing(id string) string {
	if im.deletedIDs[id] {
		return "was deleted from " + im.into.Key
	}
	return "is not in the file"
}

// isClosedAtSource reports whether another program's file has a task as done, cancelled or archived. A task whose column the
// admin sends to an open one does not count, since that says the work is still to do.
func (im *importer) isClosedAtSource(n *importedTask) bool {
	if im.isExport || n.PortableTask == nil {
		return false
	}
	column := im.targets[n.Column]
	return n.Archived || column != nil && column.Status.Ended() && (column.source.Ends == Completed || column.source.Ends == Cancelled)
}

// wouldBlockOnlyHere reports whether a link to blocker would hold back a task that was free in the other program. There, any
// closed blocker frees it, even a duplicate. Here only a completed one does.
func (im *importer) wouldBlockOnlyHere(blocker *importedTask) bool {
	if !blocker.exists {
		return blocker.closedAtSource && blocker.ended != Completed
	}
	if blocker.PortableTask == nil {
		// The file lacks it, so its status here is all that is known.
		return !im.isExport && blocker.row.status == Cancelled
	}
	return blocker.closedAtSource && blocker.row.status != Completed
}

// warnOfLateBlockers warns of each new task that blocks one from an earlier import. An import never changes such a task, so
// the link is only noted on the new one.
func (im *importer) warnOfLateBlockers() {
	for i := range im.from.Tasks {
		if t := &im.from.Tasks[i]; im.byFileID[t.ID] != nil && im.byFileID[t.ID].exists {
			for _, b := range t.BlockedBy {
				if blocker := im.byFileID[b.Task]; blocker != nil && !blocker.exists {
					blocker.SourceFields = append(blocker.SourceFields, SourceField{"Blocks", t.Title})
					im.warn(blocker, "It blocks %s, which was imported before and is left as it is. That is noted on the task.", textutil.Quote(t.Title))
				}
			}
		}
	}
}

// findImportedBefore looks among earlier imports for a parent or blockers of n that are not in the file.
func (im *importer) findImportedBefore(n *importedTask) error {
	return sliceutil.ForEach(append([]PortableBlocker{{Task: n.Parent}}, n.BlockedBy...), func(b PortableBlocker) error {
		if im.intoEmpty || b.Task == "" || im.byFileID[b.Task] != nil || im.linkOrigin(b.Task) == "" {
			return nil
		}
		id, err := im.byOrigin(im.linkOrigin(b.Task))
		if id != 0 {
			im.byFileID[b.Task] = &importedTask{id: id, exists: true}
		}
		return err
	})
}

// finalStatus is the status with which a task is imported if it has ended. It is empty for an open task.
func (im *importer) finalStatus(n *importedTask) Status {
	switch {
	case im.isExport && n.Status.Ended():
		return n.Status
	case n.target.Status.Ended():
		return n.target.Status
	case n.Archived && !im.isExport:
		return Cancelled
	}
	return ""
}

// unlink notes a link that cannot be made in the task's source fields, and warns of it.
func (im *importer) unlink(n *importedTask, kind, name, why string) {
	n.SourceFields = append(n.SourceFields, SourceField{kind, name})
	im.warn(n, "%s %s %s, so it is noted on the task and not linked.", kind, textutil.Quote(name), why)
}

// orphan makes n a top-level task, because its parent cannot be linked.
func (im *importer) orphan(n *importedTask, why string) {
	n.parent = nil
	im.unlink(n, "Parent", n.Parent, why)
}

// findDepth sets the depth of n and its ancestors, and drops a parent link that makes a cycle or goes too deep. It loops up
// to a task of known depth and back down, without recursion, since a file's chain of parents may be of any length.
func (im *importer) findDepth(n *importedTask) (err error) {
	var line []*importedTask
	for ; n != nil && !n.exists && n.depth == depthUnknown; n = n.parent {
		n.depth, line = depthVisiting, append(line, n)
	}
	switch {
	case n == nil:
	case n.exists:
		n.row, err = im.task(n.id)
		if err != nil {
			return err
		}
		n.depth = n.row.depth
	case n.depth == depthVisiting:
		im.orphan(line[len(line)-1], "is itself beneath this task")
	}
	for _, n := range slices.Backward(line) {
		if n.parent != nil && n.parent.depth >= maxDepth {
			im.orphan(n, "is as deep as a task can be")
		}
		n.depth = 0
		if n.parent != nil {
			n.depth = n.parent.depth + 1
		}
	}
	return nil
}

// keepParentsOpen keeps an ended task open if the file gives it an open subtask. Ending it would cancel that subtask.
func (im *importer) keepParentsOpen() {
	for _, n := range im.newTasks {
		for up := n.parent; n.ended == "" && up != nil && !up.exists && up.ended != ""; up = up.parent {
			im.warn(up, "It had ended or was archived, but has an open subtask, so it stays open.")
			if up.Archived {
				up.SourceFields = append(up.SourceFields, SourceField{"Archived", "yes"})
			}
			up.ended, up.Archived = "", false
		}
	}
}

// checkExistingParent checks that a parent from an earlier import can take n as a subtask, and drops the link if it cannot.
func (im *importer) checkExistingParent(n *importedTask) error {
	if n.parent == nil || !n.parent.exists {
		return nil
	}
	parent := n.parent.row
	switch err := im.mustAcceptAdditions(parent); {
	case err == nil, n.ended != "" && !parent.questionOnly:
		im.existingParents[parent.id] = parent
	case ErrorOf(err).Code == Unavailable:
		return err
	default:
		im.orphan(n, "takes no more open subtasks")
	}
	return nil
}

// planBlockers links the new tasks to their blockers, leaving out any link that would make a cycle.
func (im *importer) planBlockers() error {
	if len(im.newTasks) > 0 && slices.ContainsFunc(slices.Collect(maps.Values(im.byFileID)), func(n *importedTask) bool { return n.exists }) {
		graph, err := im.loadGraph(im.into, true)
		if err != nil {
			return err
		}
		for _, n := range im.byFileID {
			n.node = cmp.Or(n.node, graph[n.id])
		}
	}
	nodes := make([]*node, len(im.newTasks))
	for i, n := range im.newTasks {
		nodes[i] = n.node
		if n.parent != nil {
			n.node.setParent(n.parent.node)
		}
		if err := im.findBlockers(n); err != nil {
			return err
		}
	}
	cutCycles(nodes)
	for _, n := range im.newTasks {
		for _, l := range n.node.blockers {
			if l.cut {
				im.unlink(n, "Blocker", l.name, "would make tasks wait for each other for ever")
			} else {
				n.blockers = append(n.blockers, l)
			}
		}
	}
	return nil
}

// findBlockers adds n's blockers to the graph, leaving out repeats, unknown tasks, closed ones that would hold it back, and any
// past the limit.
func (im *importer) findBlockers(n *importedTask) (err error) {
	seen := map[string]bool{}
	for _, b := range n.BlockedBy {
		blocker := im.byFileID[b.Task]
		if blocker != nil && blocker.exists {
			blocker.row, err = im.task(blocker.id)
			if err != nil {
				return err
			}
		}
		switch {
		case seen[b.Task], blocker != nil && slices.ContainsFunc(n.node.blockers, func(l *edge) bool { return l.to == blocker.node }):
		case blocker == nil:
			im.unlink(n, "Blocker", b.Task, im.whyMissing(b.Task))
		case n.ended == "" && im.wouldBlockOnlyHere(blocker):
			im.unlink(n, "Blocker", b.Task, "was closed and holds nothing back")
		case len(n.node.blockers) == maxBlockers:
			im.unlink(n, "Blocker", b.Task, "is past the limit for one task")
		default:
			n.node.blockers = append(n.node.blockers, &edge{to: blocker.node, name: b.Task, byAssistant: b.ByAssistant})
		}
		seen[b.Task] = true
	}
	return nil
}

// An origin is a string that identifies a task across imports, so that importing a file twice adds nothing. These prefixes
// mark the origins that the importer makes itself.
const (
	// docketOrigin starts the origin of a task that had another id in an export.
	docketOrigin = "docket:"
	// keyOrigin starts an origin made from a key such as PROJ-12, by which later files can link to the task.
	// Two sites can use the same key, so it never shows that a task was imported before.
	keyOrigin = "key:"
)
