package board

import (
	"maps"
	"slices"
	"time"

	"docket/board/colour"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
	"docket/board/usage"
)

// Card is what a board or a list shows of a task.
type Card struct {
	Key     string `json:"Key"`
	Project string `json:"Project"`
	// Parent is the parent's key. Ref is the name that the task had in its parent's plan.
	Parent   string   `json:"Parent"`
	Ref      string   `json:"Ref"`
	Title    string   `json:"Title"`
	Status   Status   `json:"Status"`
	Column   string   `json:"Column"`
	Priority Priority `json:"Priority"`
	Labels   []string `json:"Labels"`
	Assignee *Who     `json:"Assignee"`
	// Due is a day, as 2026-12-31.
	Due           string `json:"Due"`
	StatusMessage string `json:"StatusMessage"`
	Progress      *int   `json:"Progress"`
	Claim         *Claim `json:"Claim"`
	// CancelReason may be empty though CancelRequested is set.
	CancelRequested bool   `json:"CancelRequested"`
	CancelReason    string `json:"CancelReason"`
	Ready           bool   `json:"Ready"`
	Blocked         bool   `json:"Blocked"`
	// BlockedBy holds the unmet blockers that the actor sees. In a [Task] it holds the completed ones too.
	BlockedBy     []Blocker `json:"BlockedBy"`
	Group         bool      `json:"Group"`
	SubtaskCounts Counts    `json:"SubtaskCounts"`
	// Asking is the oldest open question.
	Asking *Asking `json:"Asking"`
	// Receipt says whether an assistant has collected the latest answer to its questions in this attempt. It is set
	// only while the task is open.
	Receipt *Receipt `json:"Receipt"`
	// Outcome is set once the task has ended. A list includes its Result only on request, cut to 24,000 characters.
	Outcome      *Outcome  `json:"Outcome"`
	Attempt      int       `json:"Attempt"`
	QuestionOnly bool      `json:"QuestionOnly"`
	Archived     bool      `json:"Archived"`
	UpdatedAt    time.Time `json:"UpdatedAt"`
	// Usage is what assistants reported for all its runs, and for its subtasks'.
	Usage usage.Usage `json:"Usage,omitzero"`
	// Links are oldest first, with outsiders' pull requests last.
	Links []tasklink.Link `json:"Links,omitzero"`
	// Paused is set for a group that has started and is in the backlog. In a [Task] it is also set for a claimed step of a
	// group that is in the backlog, where the step will go if it is handed back.
	Paused bool `json:"-"`
	// LabelColours is for the pages, and is never stored with a reply.
	LabelColours colour.Chosen `json:"-"`
	// Outline is set only on request, and is never stored.
	Outline Outline `json:"-"`
	// Match is set in a list that a query found by its words.
	Match *Match `json:"-"`

	claimMark string // a short hash of the claim's id, by which [SeenWork] tells claims apart
}

// IsPausedGroup reports whether the task is itself a group that is paused.
func (c Card) IsPausedGroup() bool { return c.Group && c.Paused }

// Asking names an open question.
type Asking struct {
	ID     string       `json:"ID"`
	Kind   QuestionKind `json:"Kind"`
	Prompt string       `json:"Prompt"`
	// Approvals counts those given under a policy, and ApprovalsNeeded is zero without one. Only a person is told.
	Approvals, ApprovalsNeeded int `json:"-"`
}

// cardParts says what to load for a card.
type cardParts struct {
	resultLength int // in characters
	// These skip queries, for a caller that knows the task has none.
	noSubtasks, noQuestions, noUsage, noLinks bool
	outline                                   bool
}

// cardSet holds cards by their tasks' ids, so that one query can fill in one thing on them all.
type cardSet map[store.RowID]*Card

func (tx *tx) showCard(t *task) (Card, error) {
	return tx.card(t, cardParts{})
}

func (tx *tx) card(t *task, parts cardParts) (Card, error) {
	cards, err := tx.cardsOf([]*task{t}, parts)
	if err != nil {
		return Card{}, err
	}
	return cards[0], nil
}

// cardsOf builds the cards of many tasks, with one query for each part. No task may be listed twice.
func (tx *tx) cardsOf(tasks []*task, parts cardParts) ([]Card, error) {
	if tx.Me.SubmitOnly {
		return tx.submittersCards(tasks, parts.resultLength)
	}
	var parents []store.RowID
	for _, t := range tasks {
		if t.parentID != 0 {
			parents = append(parents, t.parentID)
		}
	}
	if _, err := tx.tasksByID(parents); err != nil {
		return nil, err
	}
	cards, d := make([]Card, len(tasks)), make(cardSet, len(tasks))
	for i, t := range tasks {
		d[t.id] = &cards[i]
		if err := tx.startCard(&cards[i], t); err != nil {
			return nil, err
		}
	}
	if err := tx.fillLabels(d); err != nil {
		return nil, err
	}
	if err := tx.fillOutcomes(d, parts.resultLength); err != nil {
		return nil, err
	}
	if !parts.noLinks {
		if err := tx.fillLinks(d); err != nil {
			return nil, err
		}
	}
	if !parts.noSubtasks {
		if err := tx.fillSubtaskCounts(d); err != nil {
			return nil, err
		}
	}
	if !parts.noUsage {
		if err := tx.fillUsage(d); err != nil {
			return nil, err
		}
	}
	if parts.outline {
		if err := tx.fillOutlines(d); err != nil {
			return nil, err
		}
	}
	if parts.noQuestions {
		return cards, nil
	}
	if err := tx.fillAsking(d); err != nil {
		return nil, err
	}
	return cards, tx.fillReceipts(d)
}

// startCard fills in a card from the task's own row, with its assignee, claim and unmet blockers. The task's parent
// must already be loaded.
func (tx *tx) startCard(c *Card, t *task) (err error) {
	*c = Card{
		Key: t.key(), Project: t.project.Key, Ref: t.ref, Title: t.title, Status: t.status, Column: t.column.Name,
		Priority: t.priority, Due: t.due, StatusMessage: t.statusMessage, Progress: t.progress,
		CancelRequested: t.cancelRequested, CancelReason: t.cancelReason, Ready: t.ready, Blocked: t.blocked, Group: t.group,
		SubtaskCounts: Counts{}, Attempt: t.attempt, QuestionOnly: t.questionOnly, Archived: t.archived, UpdatedAt: t.updatedAt.Time(),
	}
	if t.parentID != 0 {
		c.Parent = tx.tasks[t.parentID].key()
	}
	if t.claim != nil {
		c.claimMark = textutil.Hash(t.claim.id)[:12]
	}
	c.Assignee, err = tx.Who(t.assigneeID)
	if err != nil || t.status.Ended() {
		return err
	}
	c.Paused, err = tx.isPausedGroup(t)
	if err != nil {
		return err
	}
	c.Claim, err = tx.showClaim(t.claim)
	if err != nil || !t.blocked {
		return err
	}
	c.BlockedBy, err = tx.blockers(t)
	c.BlockedBy = slices.DeleteFunc(c.BlockedBy, func(b Blocker) bool { return b.Status == Completed })
	return err
}

func (tx *tx) fillLinks(d cardSet) error {
	if len(d) == 0 {
		return nil
	}
	links, err := tasklink.OfTasks(tx.Tx, slices.Collect(maps.Keys(d)))
	for id, ofTask := range links {
		d[id].Links = ofTask
	}
	return err
}

// fillAsking sets [Card.Asking] on the cards that are waiting for an answer.
func (tx *tx) fillAsking(d cardSet) error {
	governed := map[store.RowID]*Asking{}
	err := d.fill(tx, func(c *Card) bool { return c.Status == InputRequired }, func(r sqldb.Row) error {
		var id, questionID store.RowID
		var isGoverned bool
		a := new(Asking)
		if err := r.Scan(&id, &questionID, &a.ID, &a.Kind, &a.Prompt, &isGoverned); err != nil {
			return err
		}
		d[id].Asking = a
		if isGoverned && tx.Me.Kind == store.PersonActor {
			governed[questionID] = a
		}
		return nil
	}, `q.id, q.public_id, q.kind, q.prompt, q.approvals_needed > 0`,
		`questions q WHERE q.id = (SELECT min(id) FROM questions WHERE task_id = s.value AND state = 'open')`)
	if err != nil {
		return err
	}
	for id, a := range governed {
		if err := tx.countApprovals(a, id); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tx) countApprovals(a *Asking, questionID store.RowID) error {
	q, err := tx.question(questionID)
	if err != nil {
		return err
	}
	t, err := tx.task(q.taskID)
	if err != nil {
		return err
	}
	tally, err := tx.tally(q, t)
	if tally != nil {
		a.Approvals, a.ApprovalsNeeded = tally.Count(), tally.Needed
	}
	return err
}

func (tx *tx) fillUsage(d cardSet) error {
	return d.fill(tx, anyCard, func(r sqldb.Row) error {
		var id store.RowID
		var u usage.Usage
		if err := r.Scan(&id, &u.InputTokens, &u.OutputTokens, &u.Cost); err != nil {
			return err
		}
		d[id].Usage = u
		return nil
	}, `u.input_tokens, u.output_tokens, u.cost`, `task_usage u WHERE u.task_id = s.value`)
}

// fill runs one query for all the cards that keep accepts, and calls scan for each row. The query is "SELECT s.value,
// <columns> FROM s CROSS JOIN <rest>", where s.value is a task's id. $1 is taken, so args start at $2.
func (d cardSet) fill(tx *tx, keep func(*Card) bool, scan func(sqldb.Row) error, columns, rest string, args ...any) error {
	var ids []store.RowID
	for id, c := range d {
		if keep(c) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	s := sqldb.SetOf(tx.SQL, ids)
	return tx.Rows(scan, `SELECT s.value, `+columns+` FROM `+s.From+` CROSS JOIN `+rest, append([]any{s.Arg}, args...)...)
}

func anyCard(*Card) bool { return true }
