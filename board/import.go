package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/zone"
)

// Import says where a project's tasks go, and how.
type Import struct {
	// Project is a key. The project is made if it is missing.
	Project string
	// Columns sends the tasks of some of the file's columns to others, by name. A name that the project lacks makes a column.
	Columns map[string]string
	// People gives the email address of the account for some of the file's people. An empty one matches nobody.
	People map[string]string
	// Private makes a new project private. It is refused for an existing project that is open.
	Private bool
	// TimeZone is that of a new project, in place of the importer's own. It is refused for an existing project that has another.
	TimeZone zone.Name
	// RestoreDeleted also adds the file's tasks, templates and views that were deleted from the project.
	RestoreDeleted bool
	// DryRun changes nothing, and reports what would be added.
	DryRun bool
	// Progress, if set, is told how many tasks have been written. It must not block, since every other write waits for the import.
	Progress func(done, total int)
}

// ImportReport says what an import added. Its JSON is what docket import --json prints.
type ImportReport struct {
	Project string `json:"project"`
	// NewProject is set if the project was missing.
	NewProject bool `json:"new_project"`
	// Private says that only admins and the project's members see it.
	Private        bool `json:"private"`
	Tasks          int  `json:"tasks"`
	Comments       int  `json:"comments"`
	ChecklistItems int  `json:"checklist_items"`
	Blockers       int  `json:"blockers"`
	Parents        int  `json:"parents"`
	// Decisions counts the decisions of the file's deleted tasks that the project lacked.
	Decisions int `json:"decisions,omitempty"`
	// Templates counts the file's templates that the project lacked.
	Templates int `json:"templates,omitempty"`
	// Views counts the file's shared views that the project lacked.
	Views int `json:"views,omitempty"`
	// AlreadyThere counts the tasks that an earlier import added. They are left as they are.
	AlreadyThere int `json:"already_there"`
	// Deleted counts the tasks that were deleted from the project, and so are left out.
	Deleted  int           `json:"deleted"`
	Columns  []ColumnMatch `json:"columns"`
	People   []PersonMatch `json:"people"`
	Warnings []string      `json:"warnings"`
	// ProjectColumns are the project's columns after the import, without their counts.
	ProjectColumns []Column `json:"-"`
}

// importer holds the state of one import. It first plans without writing, which is all that a dry run does, and then writes.
type importer struct {
	*tx
	from     PortableProject
	how      Import
	isExport bool // the file is Docket's own export
	report   ImportReport

	into *project // a new project has no row until writeProject
	// intoEmpty is set if the project has never had a task. An export's tasks then keep their numbers and ids.
	intoEmpty bool
	// lastDeleted is the [tx.lastDeletedNumber] of the project's key.
	lastDeleted int64
	// hasWorkers is set if some token could claim the project's ready tasks.
	hasWorkers bool

	columnPlans           []ColumnPlan
	targets               map[string]*ColumnMatch // by the column's name in the file
	people                *importedPeople
	newTasks              []*importedTask
	namedOnTasks          peopleList
	byFileID              map[string]*importedTask // includes the tasks that earlier imports added
	deletedIDs            map[string]bool          // the file's ids of the tasks that are left out as deleted
	existingParents       map[store.RowID]*task    // tasks of the project that get a subtask
	labelIDs              map[string]store.RowID
	labelParts            map[string][]string // the labels that each of the file's becomes
	pending               []pendingRows
	nextTask, nextComment store.RowID
	origins               map[string]bool    // the origins that this import has given to a task
	keptIDs               map[string]bool    // the export's ids that this import has used
	newDecisions          []PortableDecision // of the file's deleted tasks
	newTemplates          []PortableTemplate
	newSchedules          []PortableSchedule
	newViews              []PortableView
	blankAgain            []store.RowID // restored questions whose decisions have been blanked here
	unindexed             []document    // comments not yet in the search index
}

// importedTask is a task of the file, with what the importer has decided about it.
type importedTask struct {
	*PortableTask
	id     store.RowID // zero for a new task until it is written
	exists bool        // the project has it already, so it is not added
	target *ColumnMatch
	ended  Status // empty if it is open
	// closedAtSource is set if the other program had closed it, so that it held nothing back there.
	closedAtSource bool
	// overflow holds, whole, the texts that were cut to fit.
	overflow []byte
	texts    textsSummary

	parent   *importedTask
	depth    int
	blockers []*edge
	node     *node

	number, rank int64
	row          *task
}

// textsSummary is what the importer needs to know of a task's [PortableTask.Texts] while those are not in memory.
type textsSummary struct {
	size                                   int64
	outcomes                               int
	lastOutcomeAt                          store.Instant
	outcomeWords, questions, openQuestions bool
}

// Import adds a file's tasks to a project: all of them, or none. Only admins can. It notifies nobody, makes no account or
// token, and marks every answer as imported. It modifies the tasks in from, so do not use those again.
func (b *Board) Import(ctx context.Context, a Actor, from PortableProject, how Import) (ImportReport, error) {
	mode := store.WriteOwn // so that a viewer is told that it takes an admin
	if how.DryRun {
		mode = store.LongRead
	}
	return inTxResult(ctx, b, a, mode, func(tx *tx) (ImportReport, error) {
		if err := tx.Me.MustBeAdmin("import"); err != nil {
			return ImportReport{}, err
		}
		if !how.DryRun {
			// Bulk may restart the transaction, so it must come before planning, which modifies the tasks in from.
			done, err := tx.Bulk()
			if err != nil {
				return ImportReport{}, err
			}
			defer done()
		}
		im := &importer{tx: tx, from: from, how: how, isExport: from.Source == ""}
		im.report.Warnings = []string{}
		for _, warning := range from.Warnings {
			im.warn(nil, "%s", warning)
		}
		if err := im.plan(ctx); err != nil || how.DryRun {
			return im.report, err
		}
		err := im.write(ctx)
		return im.report, err
	})
}

// MayImport returns an error unless the actor can import, so that a caller can refuse before a file is uploaded.
func (b *Board) MayImport(ctx context.Context, a Actor) error {
	return b.inTx(ctx, a, store.Read, func(tx *tx) error { return tx.Me.MustBeAdmin("import") })
}

// plan checks the file, decides where everything goes and fills in the report. It writes nothing.
func (im *importer) plan(ctx context.Context) (err error) {
	if err := refusal.CheckCount("tasks in one import", len(im.from.Tasks), MaxImportTasks); err != nil {
		return err
	}
	if err := sliceutil.ForEach(im.from.Deleted, checkDeletedHash); err != nil {
		return damaged("the list of deleted tasks", err)
	}
	if err := im.findProject(); err != nil {
		return err
	}
	if err := im.findNewTasks(); err != nil {
		return err
	}
	if err := im.planColumns(); err != nil {
		return err
	}
	if err := im.planLinks(); err != nil {
		return err
	}
	im.labelParts = map[string][]string{}
	for _, n := range im.newTasks {
		if err := im.planTask(ctx, n); err != nil {
			return err
		}
	}
	im.report.Tasks = len(im.newTasks)
	if err := im.planDecisions(); err != nil {
		return err
	}
	if err := im.planTemplates(); err != nil {
		return err
	}
	if err := im.planSchedules(); err != nil {
		return err
	}
	if err := im.planViews(); err != nil {
		return err
	}
	if err := im.planPeople(); err != nil {
		return err
	}
	im.warnOfSettings()
	return nil
}

// planTask does all the planning that needs a task's texts, so that they are loaded once for it.
func (im *importer) planTask(ctx context.Context, n *importedTask) error {
	if err := checkNotStopped(ctx); err != nil {
		return err
	}
	if err := n.LoadTexts(); err != nil {
		return err
	}
	if n.Texts != nil {
		n.texts.size = n.Texts.Size()
	}
	warnings := len(im.report.Warnings)
	if err := im.fit(n); err != nil {
		return err
	}
	if len(im.report.Warnings) > warnings {
		n.Texts = nil // they may have been changed, so they stay in memory
	}
	if err := im.checkDecisions(n); err != nil {
		return err
	}
	im.namedOnTasks.addFrom(n)
	im.report.Comments += len(n.Comments)
	im.report.ChecklistItems += len(n.Checklist)
	im.report.Blockers += len(n.blockers)
	if n.parent != nil {
		im.report.Parents++
	}
	n.texts.outcomes, n.texts.questions = len(n.Outcomes), len(n.Questions) > 0
	n.texts.openQuestions = slices.ContainsFunc(n.Questions, func(q PortableQuestion) bool { return q.State == Unanswered })
	for _, o := range n.Outcomes {
		n.texts.lastOutcomeAt = instantOr(o.At, 0)
		n.texts.outcomeWords = n.texts.outcomeWords || o.Summary != "" || o.Result != ""
	}
	if n.Texts != nil {
		n.dropTexts()
	}
	return nil
}

// write stores what plan decided, and records the import in the project's history and the audit log.
func (im *importer) write(ctx context.Context) error {
	if len(im.newTasks)+len(im.newDecisions)+len(im.newTemplates)+len(im.newViews) == 0 && !im.report.NewProject {
		return nil
	}
	if err := im.writeProject(); err != nil {
		return err
	}
	if err := im.writeTemplates(); err != nil {
		return err
	}
	if err := im.addDeletedHashes(im.into, im.from.Deleted); err != nil {
		return err
	}
	if err := im.writeTasks(ctx); err != nil {
		return err
	}
	if err := im.writeViews(); err != nil {
		return err
	}
	if err := im.writeKeptDecisions(); err != nil {
		return err
	}
	what := fmt.Sprintf("%d tasks", len(im.newTasks))
	if n := len(im.newTemplates); n > 0 {
		what += " and " + textutil.Plural(n, "template")
	}
	if n := len(im.newViews); n > 0 {
		what += " and " + textutil.Plural(n, "view")
	}
	what += " from " + cmp.Or(im.from.Source, "a Docket export")
	e := store.Event{Kind: store.EventConfigured, Field: propImport, After: what}
	if err := im.InsertEvent(im.into.ProjectRow, 0, im.Me.ID, im.Now, e); err != nil {
		return err
	}
	if err := im.StoreLastEvent(im.into.ProjectRow); err != nil {
		return err
	}
	return im.NoteAccountChange("imported " + what + " into " + im.into.Key)
}

// warn adds a warning to the report. n is the task that it is about, or nil.
func (im *importer) warn(n *importedTask, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if n != nil {
		text = im.where(n) + ": " + text
	}
	im.report.Warnings = append(im.report.Warnings, textutil.OneLine(text))
}

// where names a task's place in the file for a message: "row 12", or else its key or its title.
func (im *importer) where(n *importedTask) string {
	switch {
	case n.Where != "":
		return n.Where
	case im.isExport:
		return store.TaskKey(textutil.Excerpt(im.from.Key, refusal.MaxName), n.Number)
	}
	return textutil.Quote(n.Title)
}

// damaged rewords a failed check as a fault in an export, since Docket would never have written such a file. It returns nil
// and [Unavailable] errors unchanged.
func damaged(where string, problem error) error {
	if e := ErrorOf(problem); problem == nil || e.Code == Unavailable {
		return problem
	}
	return Invalid.Errorf("The export is damaged or was edited, at %s: %s", where, problem)
}
