package board

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/template"
	"docket/board/zone"
)

const maxInOverview = 50

// Overview is all that an assistant needs to resume work when it remembers nothing: who it is, its projects, its claims and
// its questions. Claims and questions are the oldest 50, with counts of all.
type Overview struct {
	Me       Who
	Scope    Scope
	ReadOnly bool
	// SubmitOnly is set for an outside agent, which is told only of its projects' names and templates, and of its messages.
	SubmitOnly bool
	MayAnswer  bool
	Projects   []Project
	// ProjectsAfter is the key after which Projects starts, and MoreProjects says that it stops short. See [Board.OverviewAfter].
	ProjectsAfter string
	MoreProjects  bool
	People        []Who
	// Templates is by project key.
	Templates map[string][]template.Signature

	Claims     []HeldTask
	ClaimCount int
	// Questions are the actor's own that are open, or have ended and are not collected yet.
	Questions     []Question
	QuestionCount int
	// WaitingOnOwner is the "For me" part of the owner's inbox, as far as the scope reaches.
	WaitingOnOwner      []Question
	WaitingOnOwnerCount int
	WaitingOnOwnerKinds map[QuestionKind]int
	// Messages holds the latest 50 that the actor has not seen.
	Messages []Message
}

// HeldTask is a task that the actor has claimed, with its latest question if it has any.
type HeldTask struct {
	Card
	LatestQuestion *Question
	// AwaitsSubtasks is set while a subtask is open, or has ended and has not been read with the claim's own token.
	AwaitsSubtasks bool
}

// Overview describes the actor's scope, or one project in it. It does not mark any answer as collected.
func (b *Board) Overview(ctx context.Context, a Actor, project string) (Overview, error) {
	return b.overview(ctx, a, project, "", math.MaxInt)
}

// OverviewAfter is [Board.Overview] with only 50 projects: the first, or those that follow the one with the key after.
// The rest of it covers them all.
func (b *Board) OverviewAfter(ctx context.Context, a Actor, project, after string) (Overview, error) {
	return b.overview(ctx, a, project, after, maxInOverview)
}

func (b *Board) overview(ctx context.Context, a Actor, project, after string, mostProjects int) (Overview, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (o Overview, err error) {
		o = Overview{Me: a.Who(), ReadOnly: tx.Me.MustBeAbleToWrite() != nil, SubmitOnly: tx.Me.SubmitOnly, MayAnswer: tx.Me.MayAnswer}
		o.Scope, err = tx.scope()
		if err != nil {
			return o, err
		}
		ids, err := tx.findProjectIDs(project)
		if err != nil {
			return o, err
		}
		listed := ids
		if after != "" {
			last, err := tx.FindProject(after)
			if err != nil {
				return o, err
			}
			listed = slices.DeleteFunc(slices.Clone(ids), func(id store.RowID) bool { return id <= last.ID })
		}
		o.ProjectsAfter, o.MoreProjects = after, len(listed) > mostProjects
		projects, err := tx.projectsByID(listed[:min(len(listed), mostProjects)])
		if err != nil {
			return o, err
		}
		o.Projects, err = sliceutil.Map(projects, tx.showProject)
		if err != nil {
			return o, err
		}
		o.Templates = map[string][]template.Signature{}
		for _, p := range projects {
			o.Templates[p.Key], err = template.Signatures(tx.Tx, p.ProjectRow)
			if err != nil {
				return o, err
			}
		}
		o.Messages, err = tx.latestMessages(ids)
		if err != nil || tx.Me.SubmitOnly {
			return o, err
		}
		o.People, err = tx.people(ids...)
		if err != nil {
			return o, err
		}
		o.Claims, o.ClaimCount, err = tx.myClaims(ids)
		if err != nil {
			return o, err
		}
		mine := tx.ofTasks("q.task_id", ids)
		mine.And(`q.asked_by = ? AND q.collected_at IS NULL AND q.state <> 'withdrawn' AND NOT q.permission`, tx.Me.ID)
		o.Questions, o.QuestionCount, err = tx.oldestQuestions(mine)
		if err != nil {
			return o, err
		}
		active := ids
		if len(projects) == 1 && !projects[0].IsActive() { // an archived project is only ever listed alone
			active = nil
		}
		o.WaitingOnOwner, o.WaitingOnOwnerCount, err = tx.oldestQuestions(tx.inbox(ForMe, active))
		if err != nil || o.WaitingOnOwnerCount == 0 {
			return o, err
		}
		o.WaitingOnOwnerKinds, err = tx.countByKind(tx.inbox(ForMe, active))
		return o, err
	})
}

func (tx *tx) countByKind(w *sqldb.Where) (map[QuestionKind]int, error) {
	counts := map[QuestionKind]int{}
	err := tx.Rows(func(r sqldb.Row) error {
		var kind QuestionKind
		var n int
		err := r.Scan(&kind, &n)
		counts[kind] = n
		return err
	}, `SELECT q.kind, count(*) FROM questions q`+w.String()+`GROUP BY q.kind`, w.Args...)
	return counts, err
}

func (tx *tx) oldestQuestions(w *sqldb.Where) ([]Question, int, error) {
	n, err := tx.countQuestions(w)
	if err != nil {
		return nil, 0, err
	}
	if n == 0 {
		return nil, 0, nil
	}
	query := `SELECT q.id FROM questions q` + w.String() + `ORDER BY q.id LIMIT ` + strconv.Itoa(maxInOverview)
	all, err := store.LoadAll(tx.Tx, tx.showQuestion, query, w.Args...)
	return all, n, err
}

func (tx *tx) myClaims(projectIDs []store.RowID) ([]HeldTask, int, error) {
	ids, err := tx.claimedBy(tx.Me.ID, projectIDs)
	if err != nil {
		return nil, 0, err
	}
	held, err := sliceutil.Map(ids[:min(len(ids), maxInOverview)], tx.heldTask)
	return held, len(ids), err
}

func (tx *tx) heldTask(id store.RowID) (h HeldTask, err error) {
	t, err := tx.task(id)
	if err != nil {
		return h, err
	}
	h.Card, err = tx.showCard(t)
	if err != nil {
		return h, err
	}
	h.AwaitsSubtasks, err = tx.awaitsSubtasks(t)
	if err != nil {
		return h, err
	}
	latest, err := store.LoadAll(tx.Tx, tx.showQuestion, `SELECT id FROM questions WHERE task_id = $1 ORDER BY id DESC LIMIT 1`, id)
	if len(latest) > 0 {
		h.LatestQuestion = &latest[0]
	}
	return h, err
}

const maxStuckInNews = 10

// News is what an assistant needs to tell a person how things stand.
type News struct {
	// Stuck holds up to 10 of what [Board.Stuck] lists, with the reasons taking turns so that one cannot hide the others. It has
	// no cursors.
	Stuck StuckList
	// Changes is nil unless a time was given.
	Changes *Changes
}

// News describes the actor's scope, or one project in it. since is a time, a day, a span such as 24h or 7d, or empty.
func (b *Board) News(ctx context.Context, a Actor, project, since string) (News, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (n News, err error) {
		ids, err := tx.findProjectIDs(project)
		if err != nil {
			return n, err
		}
		if tx.Me.SubmitOnly {
			if since != "" {
				return n, Forbidden.Errorf("A submit-only token gets no digest. List your tasks with updated_since instead.")
			}
			return n, nil
		}
		n.Stuck, err = tx.stuckOfEachReason(ids)
		if err != nil || since == "" {
			return n, err
		}
		for i, s := range n.Stuck.Items {
			n.Stuck.Items[i].Description, err = tx.description(s.taskID)
			if err != nil {
				return n, err
			}
		}
		projects, err := tx.projectsByID(ids)
		if err != nil {
			return n, err
		}
		start, err := tx.earliestSince(since, projects)
		if err != nil {
			return n, err
		}
		changes, err := tx.changes(ids, start)
		n.Changes = &changes
		return n, err
	})
}

func (tx *tx) stuckOfEachReason(projectIDs []store.RowID) (StuckList, error) {
	list, err := tx.countStuck(projectIDs)
	if err != nil {
		return list, err
	}
	shares := map[StuckReason]int{}
	for left := min(list.Count, maxStuckInNews); left > 0; {
		for _, reason := range stuckReasons {
			if left > 0 && shares[reason] < list.Counts[reason] {
				shares[reason]++
				left--
			}
		}
	}
	var rows [][]Stuck
	for _, reason := range stuckReasons {
		if shares[reason] == 0 {
			continue
		}
		page, err := tx.pageOfStuck(tx.stuckIn(projectIDs, reason), Paging{Limit: shares[reason]})
		if err != nil {
			return list, err
		}
		rows = append(rows, page.Items)
	}
	// The first of each reason, then the second of each, and so on. Within a round, the highest priority leads.
	for round := range maxStuckInNews {
		start := len(list.Items)
		for _, ofReason := range rows {
			if round < len(ofReason) {
				list.Items = append(list.Items, ofReason[round])
			}
		}
		slices.SortStableFunc(list.Items[start:], func(a, b Stuck) int { return cmp.Compare(a.Priority.order(), b.Priority.order()) })
	}
	return list, nil
}

// earliestSince is [parseSince] for several projects. A day starts when it does in the first of their zones, so that nothing is missed.
func (tx *tx) earliestSince(text string, projects []*project) (time.Time, error) {
	starts, err := tx.sinceInEach(text, tx.zonesOf(projects))
	if err != nil {
		return time.Time{}, err
	}
	return slices.MinFunc(slices.Collect(maps.Values(starts)), time.Time.Compare), nil
}

func (tx *tx) sinceInEach(text string, zones map[zone.Name][]store.RowID) (map[zone.Name]time.Time, error) {
	starts := map[zone.Name]time.Time{}
	for z := range zones {
		start, err := parseSince(text, tx.Now.Time(), z)
		if err != nil {
			return nil, err
		}
		starts[z] = start
	}
	return starts, nil
}

// parseSince reads a time, a day or a span before now. A time without a zone, and a day, are in z.
func parseSince(text string, now time.Time, z zone.Name) (time.Time, error) {
	text = strings.TrimSpace(text)
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return z.StartOf(day).UTC(), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateTime} {
		if at, err := time.ParseInLocation(layout, strings.ToUpper(text), z.Location()); err == nil {
			return at.UTC(), nil
		}
	}
	span := strings.ToLower(text)
	if d, err := time.ParseDuration(span); err == nil && d >= 0 {
		return now.Add(-d), nil
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		digits, found := strings.CutSuffix(span, unit)
		if n, err := strconv.ParseUint(digits, 10, 16); found && err == nil {
			return now.AddDate(0, 0, -int(n)*days), nil
		}
	}
	return now, Invalid.Errorf("%s is not a time or a span. Give a time such as 2026-12-31T09:00:00Z, a day, or a span such as 24h or 7d.", textutil.Quote(text))
}
