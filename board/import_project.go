package board

import (
	"cmp"
	"context"
	"strings"
	"time"

	"docket/board/account"
	"docket/board/approval"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
	"docket/board/usage"
	"docket/board/zone"
)

// ImportZone returns the time zone in which to read a file for that import: its project's, or the one that a new project
// will get.
func (b *Board) ImportZone(ctx context.Context, a Actor, how Import) (zone.Name, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (name zone.Name, err error) {
		if err := tx.Me.MustBeAdmin("import"); err != nil {
			return "", err
		}
		n := NewProject{Key: how.Project, Name: how.Project, TimeZone: cmp.Or(how.TimeZone, tx.Me.TimeZone)}
		if err := n.check(); err != nil {
			return "", err
		}
		err = tx.Row(`SELECT COALESCE((SELECT time_zone FROM projects WHERE key = $1), $2)`, n.Key, n.TimeZone).Scan(&name)
		return name, err
	})
}

// findProject sets im.into to the project that receives the tasks. A project that does not exist yet is built in memory
// only.
func (im *importer) findProject() error {
	name := textutil.Excerpt(textutil.OneLine(cleanText(im.from.Name)), refusal.MaxName)
	n := NewProject{Key: im.how.Project, Name: cmp.Or(name, strings.ToUpper(im.how.Project)), TimeZone: im.Me.TimeZone}
	if im.isExport {
		n.Private, n.NeedsReview, n.Lease = im.from.Private, im.from.NeedsReview, store.Milliseconds(im.from.LeaseMS)
		n.TimeZone = im.from.TimeZone
	}
	n.Private, n.TimeZone = n.Private || im.how.Private, cmp.Or(im.how.TimeZone, n.TimeZone)
	if err := n.check(); err != nil {
		return err
	}
	for _, c := range im.from.LabelColours {
		if err := damaged("the colours of labels", c.Check()); err != nil {
			return err
		}
	}
	id, err := im.QueryID(`SELECT id FROM projects WHERE key = $1`, n.Key)
	if err != nil {
		return err
	}
	im.report.Project, im.report.NewProject = n.Key, id == 0
	err = im.Row(`SELECT NOT EXISTS (SELECT 1 FROM projects WHERE id = $1 AND last_number > 0),
		EXISTS (SELECT 1 FROM tokens WHERE NOT read_only AND assistant_id NOT IN (SELECT id FROM actors WHERE submit_only)
			AND task_id IS NULL AND (project_id IS NULL OR project_id = $1))`, id).
		Scan(&im.intoEmpty, &im.hasWorkers)
	if err != nil {
		return err
	}
	im.lastDeleted, err = im.lastDeletedNumber(n.Key)
	if err != nil {
		return err
	}
	if id != 0 {
		return im.useProject(id, n)
	}
	im.report.Private = n.Private
	im.into = &project{ProjectRow: &store.ProjectRow{
		Key: n.Key, Name: n.Name, State: store.ProjectActive, Private: n.Private, NeedsReview: n.NeedsReview, Lease: n.Lease, TimeZone: n.TimeZone,
	}}
	for _, c := range defaultColumns {
		im.into.columns = append(im.into.columns, &column{Column: c})
	}
	if !im.isExport {
		return nil
	}
	return damaged("the project's settings", cmp.Or(
		refusal.CheckLength("text of the instructions", im.from.Instructions, maxInstructions),
		checkReminderTime(store.Milliseconds(im.from.ReminderMS)),
		usage.CheckBudget(im.from.Budget),
		im.from.Policy.check(),
		checkNumber("last number", im.from.LastNumber, 0, maxNumber),
		sliceutil.ForEach(im.from.Labels, func(label string) error { return refusal.CheckLine("label", &label, refusal.MaxName) }),
		sliceutil.ForEach(im.from.History, func(e PortableEvent) error {
			return e.check(store.EventConfigured, store.EventBudgetSpent, EventDeleted, EventPermissionUsed, EventSchedule)
		}),
	))
}

// useProject selects an existing project. An import never changes its time zone or whether it is private, so a mismatch is
// refused or warned of.
func (im *importer) useProject(id store.RowID, asked NewProject) (err error) {
	im.into, err = im.project(id)
	if err != nil {
		return err
	}
	if err := im.into.MustBeActive(); err != nil {
		return err
	}
	im.report.Private = im.into.Private
	if im.isExport && im.from.Policy != nil {
		im.warn(nil, "The exported project had an approval policy. %s keeps its own settings, and approvals in the file count for nothing.", im.into.Key)
	}
	switch {
	case im.how.TimeZone != "" && asked.TimeZone != im.into.TimeZone:
		return Conflict.Errorf("%s is on %s time, and an import does not change that. Set its time zone first, or import into a new project.",
			im.into.Key, im.into.TimeZone)
	case im.into.Private:
	case im.how.Private:
		return Conflict.Errorf("%s is open to the whole team, and an import does not change that. Make it private in its settings, or import into a new project.",
			im.into.Key)
	case im.isExport && im.from.Private:
		im.warn(nil, "The exported project was private, and %s is open to the whole team.", im.into.Key)
	}
	return nil
}

// warnOfSettings lists the members and the instructions that an export gives a new project, since the admin who imports it
// may not have written the file.
func (im *importer) warnOfSettings() {
	if !im.isExport || !im.report.NewProject {
		return
	}
	for _, m := range im.from.Members {
		switch person := im.people.accounts[m.cleaned().String()]; {
		case person.ID != 0:
			im.warn(nil, "The export makes %s a %s of %s.", person.Email, m.membership(), im.into.Key)
		case m.Reviewer:
			im.warn(nil, "The reviewer %s has no account. In a project without reviewers, any member can decide reviews.", textutil.Quote(m.String()))
		}
	}
	im.warnOfPolicy()
	if im.from.Instructions != "" {
		im.warn(nil, "The export gives assistants these instructions: %q", im.from.Instructions)
	}
}

func (im *importer) warnOfPolicy() {
	from := im.from.Policy
	if from == nil {
		return
	}
	shown := approval.Policy{Policy: im.importedPolicy()}
	for _, w := range from.Approvers {
		w = w.cleaned()
		person := im.people.accounts[w.String()]
		shown.Approvers = append(shown.Approvers, Who{Name: w.String(), Email: person.Email})
		if person.ID == 0 {
			im.warn(nil, "The approver %s has no account, and nobody approves in their place.", textutil.Quote(w.String()))
		}
	}
	im.warn(nil, "The export gives %s this policy: %s. Approvals in the file count for nothing.", im.into.Key, shown)
	if from.Passkey && !shown.Passkey {
		im.warn(nil, "The exported policy also needed passkeys. Turn that on in the settings of %s.", im.into.Key)
	}
}

// importedPolicy is the policy that an export gives a new project. Needing passkeys affects the whole board and takes the admin's own
// passkey, so only the command line keeps that.
func (im *importer) importedPolicy() policy.Policy {
	from := im.from.Policy
	return policy.Policy{Needed: from.Needed, NotOwn: from.NotOwn, Passkey: from.Passkey && im.Me.Kind == store.OperatorActor}
}

// writePolicy gives a new project an export's policy. An approver without an account stays named, as a stand-in, since a policy that
// names nobody lets any member approve.
func (im *importer) writePolicy() error {
	if im.from.Policy == nil {
		return nil
	}
	ids, err := sliceutil.Map(im.from.Policy.Approvers, im.people.id)
	if err != nil {
		return err
	}
	wanted := approval.Policy{Policy: im.importedPolicy()}
	wanted.Approvers, err = approval.People(im.Tx, sliceutil.Unique(ids))
	if err != nil {
		return err
	}
	if wanted.Passkey {
		if err := account.StartGuarding(im.Tx); err != nil {
			return err
		}
	}
	if err := approval.Store(im.Tx, im.into.ProjectRow, wanted); err != nil {
		return err
	}
	return im.NoteAccountChange("set the policy of " + im.into.Key + " to " + wanted.String() + ", by an import")
}

func (m PortableMember) membership() account.Membership {
	if m.Reviewer {
		return account.ReviewerMembership
	}
	return account.PlainMembership
}

// writeProject makes the project if it is new, and arranges its columns.
func (im *importer) writeProject() (err error) {
	im.labelIDs, im.origins, im.keptIDs = map[string]store.RowID{}, map[string]bool{}, map[string]bool{}
	if !im.report.NewProject {
		return im.arrangeColumns(im.into, im.columnPlans)
	}
	p := im.into
	im.into, err = im.insertProject(NewProject{Key: p.Key, Name: p.Name, Private: p.Private, NeedsReview: p.NeedsReview, Lease: p.Lease, TimeZone: p.TimeZone})
	if err != nil {
		return err
	}
	if err := im.arrangeColumns(im.into, im.columnPlans); err != nil {
		return err
	}
	if !im.isExport {
		return nil
	}
	return im.writeSettings()
}

// writeSettings gives a new project an export's instructions, budget, reminder time, labels, members, policy and history.
func (im *importer) writeSettings() error {
	from, p := im.from, im.into
	p.Instructions, p.Budget = from.Instructions, from.Budget
	err := im.Exec(`UPDATE projects SET instructions = $2, remind_ms = $3, created_at = $4, budget = $5 WHERE id = $1`,
		p.ID, p.Instructions, from.ReminderMS, instantOr(from.CreatedAt, im.Now), p.Budget)
	if err != nil {
		return err
	}
	if _, err := sliceutil.Map(from.Labels, func(label string) (store.RowID, error) { return im.label(textutil.OneLine(label)) }); err != nil {
		return err
	}
	for _, m := range from.Members {
		id, err := im.people.id(PortableWho{Name: m.Name, Email: m.Email})
		if err != nil {
			return err
		}
		if id != 0 {
			err := im.Exec(`INSERT INTO members (project_id, person_id, reviewer) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, p.ID, id, m.Reviewer)
			if err != nil {
				return err
			}
		}
		if im.people.accounts[m.cleaned().String()].ID != 0 {
			if err := im.RecordAccountChange(account.MembershipChanges[m.membership()]+", by an import", id, p.Key); err != nil {
				return err
			}
		}
	}
	if err := im.writePolicy(); err != nil {
		return err
	}
	if err := sliceutil.ForEach(from.History, func(e PortableEvent) error { return im.writeEvent(0, e, 0) }); err != nil {
		return err
	}
	return im.flush()
}

// label returns the id of the project's label of that name, which it makes if necessary. One that exists keeps its colour.
func (im *importer) label(name string) (id store.RowID, err error) {
	key := textutil.NameKey(name)
	if im.labelIDs[key] == 0 {
		im.labelIDs[key], err = im.QueryID(`INSERT INTO labels (project_id, name, name_key, colour) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name_key, project_id) DO UPDATE SET name = labels.name RETURNING id`, im.into.ID, name, key, im.from.LabelColours[name])
	}
	return im.labelIDs[key], err
}

// writeEvent queues an event's row, and notifies nobody. [importer.write] stores the project's last event number at the end.
func (im *importer) writeEvent(taskID store.RowID, e PortableEvent, subject store.RowID) error {
	by, err := im.people.id(e.By)
	if err != nil {
		return err
	}
	event := store.Event{Kind: e.Kind, Field: e.Field, Subject: subject, Before: e.Before, After: e.After, Note: e.Note}
	im.queueRow(store.EventColumns, im.into.NextEvent(taskID, by, instantOr(e.At, im.Now), event)...)
	return nil
}

// instantOr converts t, or returns otherwise if t is missing or outside the years 1970 to 9999, which could not be stored
// and exported again.
func instantOr(t time.Time, otherwise store.Instant) store.Instant {
	if t.UnixMilli() <= 0 || t.UTC().Year() > 9999 {
		return otherwise
	}
	return store.InstantOf(t)
}
