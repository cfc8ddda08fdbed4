package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// NewQuestion describes a question to ask.
type NewQuestion struct {
	// Task is the task that the question pauses. If there is no Task or ClaimID, and the token is not limited to one
	// task, the question gets a task of its own in Project, which ends when the question does.
	Task    string `json:"Task"`
	Project string `json:"Project"`
	// ClaimID names a claim to renew. If Task is empty, the claimed task is used.
	ClaimID string       `json:"ClaimID"`
	Kind    QuestionKind `json:"Kind"`
	Prompt  string       `json:"Prompt"`
	Details string       `json:"Details"`
	// ExactAction is the command, diff, JSON or draft that an approval would allow.
	ExactAction string `json:"ExactAction"`
	Editable    bool   `json:"Editable"`
	// Options is for a choice, and Fields for a form.
	Options []string     `json:"Options"`
	Fields  []form.Field `json:"Fields"`
	// To names the people who may answer.
	To []string `json:"To"`
	// ExpiresIn is zero for a question that waits for ever.
	ExpiresIn time.Duration `json:"ExpiresIn"`
	RequestID string        `json:"RequestID"`
	// Attachments names the task's files to show with the question, each by its id, URL or name.
	Attachments []string `json:"Attachments,omitzero"`
}

// Asked is a question with its task.
type Asked struct {
	Question Question
	Task     Task
}

// Ask asks a person, and pauses the task until the question ends.
// Asking the same thing again while it is open returns the same question.
func (b *Board) Ask(ctx context.Context, a Actor, n NewQuestion) (Asked, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (asked Asked, err error) {
		id, t, err := tx.askOnce(n)
		if err != nil {
			return asked, err
		}
		// A repeated request may find its question already answered, and then collects the answer.
		if err := tx.collect(t, id); err != nil {
			return asked, err
		}
		asked.Question, err = tx.showQuestion(id)
		if err != nil {
			return asked, err
		}
		asked.Task, err = tx.showTask(t)
		return asked, err
	})
}

// askOnce asks a question and returns its row id and task. A repeated request id returns the question that was asked
// the first time.
func (tx *tx) askOnce(n NewQuestion) (store.RowID, *task, error) {
	r, err := findRequest(tx, n.RequestID, n)
	if err != nil {
		return 0, nil, err
	}
	if r.seen() {
		return tx.findCommentOrQuestion("question", r.resultID)
	}
	q, t, err := tx.ask(n)
	if err != nil {
		return 0, nil, err
	}
	return q.id, t, tx.saveRequest(r, t, q.publicID)
}

// ask checks and stores a question. If the caller already has an identical one open, it returns that one.
func (tx *tx) ask(n NewQuestion) (*question, *task, error) {
	// A question without an asker would pass for the board's own.
	if err := tx.Me.MustHaveAccount("ask a question"); err != nil {
		return nil, nil, err
	}
	if err := n.check(); err != nil {
		return nil, nil, err
	}
	t, err := tx.taskToAskOn(&n)
	if err != nil {
		return nil, nil, err
	}
	files, err := tx.findFilesToShow(t, n.Attachments)
	if err != nil {
		return nil, nil, err
	}
	// A name can come to mean a newer file, and asking about that one is another question.
	n.Attachments = nil
	for _, f := range files {
		n.Attachments = append(n.Attachments, f.ID)
	}
	q := &question{
		kind: n.Kind, askedBy: tx.Me.ID, prompt: n.Prompt, details: n.Details,
		exactAction: n.ExactAction, editable: n.Editable, options: n.Options, fields: n.Fields,
	}
	// The fingerprint includes the request id, so that two identical actions can each get their own approval.
	q.fingerprint, err = fingerprintOf(n)
	if err != nil {
		return nil, nil, err
	}
	same, err := sqldb.Values[string](tx.SQL, `SELECT public_id FROM questions
		WHERE asked_by = $1 AND fingerprint = $2 AND state = 'open' AND fingerprint <> ''`, tx.Me.ID, q.fingerprint)
	if err != nil {
		return nil, nil, err
	}
	if len(same) > 0 {
		return tx.findQuestion(same[0])
	}
	if err := tx.prepareTaskForQuestion(t, n.Prompt); err != nil {
		return nil, nil, err
	}
	q.to, err = sliceutil.Map(n.To, func(name string) (store.RowID, error) { return tx.addressee(t.project, name) })
	if err != nil {
		return nil, nil, err
	}
	if err := tx.mustNameEnoughApprovers(q, t); err != nil {
		return nil, nil, err
	}
	if n.ExpiresIn > 0 {
		q.expiresAt = tx.Now.Add(n.ExpiresIn)
	}
	if err := tx.insertQuestion(t, q); err != nil {
		return nil, nil, err
	}
	return q, t, tx.showFilesWith(q, files)
}

func (n *NewQuestion) check() error {
	switch {
	case n.Kind == Review:
		return Invalid.Errorf("Only the board makes reviews. Turn on needs_review and complete the task.")
	case n.ExpiresIn < 0:
		return Invalid.Errorf("A question cannot expire in the past.")
	case n.ExpiresIn > maxExpiry:
		return TooLarge.Errorf("A question expires within a year, or never.")
	}
	return cmp.Or(
		refusal.CheckOneOf("kind", n.Kind, askableKinds...),
		refusal.CheckLength("prompt", n.Prompt, refusal.MaxLine),
		refusal.CheckPresent("prompt", textutil.OneLine(n.Prompt)),
		refusal.CheckSize("text of the details", n.Details, refusal.MaxBody),
		refusal.CheckSize("exact action", n.ExactAction, refusal.MaxBody),
		refusal.CheckLines("option", &n.Options, refusal.MaxLine, refusal.MaxFields),
		form.CheckFields(&n.Fields),
		refusal.CheckCount("people to ask", len(n.To), refusal.MaxFields),
		refusal.CheckCount("attachments to show", len(n.Attachments), maxShownFiles),
		n.checkShape(),
	)
}

// checkShape refuses parts that do not belong to the question's kind, such as options on an approval. They would not be
// shown, and the asker would believe that a person had seen them.
func (n *NewQuestion) checkShape() error {
	switch {
	case n.Kind != Approval && n.ExactAction != "":
		return Invalid.Errorf("Only an approval has an exact action. Put other text in the details.")
	case n.Editable && n.ExactAction == "":
		return Invalid.Errorf("Only an approval's exact action can be editable, and there is none.")
	case n.Kind != Choice && len(n.Options) > 0:
		return Invalid.Errorf("Only a choice has options. Ask with kind choice, or leave them out.")
	case n.Kind == Choice && len(n.Options) < 2:
		return Invalid.Errorf("A choice needs at least two different options.")
	case n.Kind != Form && len(n.Fields) > 0:
		return Invalid.Errorf("Only a form has fields. Ask with kind form, or leave them out.")
	case n.Kind == Form && len(n.Fields) == 0:
		return Invalid.Errorf("A form needs at least one field.")
	}
	return nil
}

// taskToAskOn finds the task that a question pauses. If the question needs a task of its own, it returns one that is
// not yet stored. It also normalises n's Task, Project and ClaimID, so that a repeated question has the same
// fingerprint however its task was named.
func (tx *tx) taskToAskOn(n *NewQuestion) (*task, error) {
	var p *project
	var err error
	alone := n.Task == "" && n.ClaimID == "" && tx.Me.TaskID == 0
	if alone || n.Project != "" {
		p, err = tx.findProject(n.Project)
		if err != nil {
			return nil, err
		}
	}
	if alone {
		n.Project = p.Key
		return &task{project: p, questionOnly: true, home: p.firstColumn(ActiveStage)}, nil
	}
	t, _, err := tx.findTaskAndRenew(n.Task, n.ClaimID)
	if err != nil {
		return nil, err
	}
	if p != nil && p != t.project {
		return nil, Invalid.Errorf("%s is not in %s. Leave out the project.", t.key(), p.Key)
	}
	n.Task, n.Project, n.ClaimID = t.publicID, "", ""
	return t, nil
}

// prepareTaskForQuestion stores t if it is a question's own new task. Otherwise it checks that t can take one more question.
func (tx *tx) prepareTaskForQuestion(t *task, prompt string) error {
	if t.id == 0 {
		return tx.insertTask(t, NewTask{Title: textutil.OneLine(prompt)})
	}
	if err := tx.mustAcceptAdditions(t); err != nil {
		return err
	}
	open, err := tx.openQuestionCount(t)
	if err != nil {
		return err
	}
	return refusal.CheckCount("open questions on one task", open+1, maxOpenQuestions)
}

// addressee finds a person whom a question is addressed to. Only admins and members can be asked.
func (tx *tx) addressee(p *project, name string) (store.RowID, error) {
	who, err := tx.findActive(name, p)
	if err != nil {
		return 0, err
	}
	can, err := tx.Exists(`SELECT 1 FROM actors WHERE id = $1 AND role IN ('admin', 'member')`, who.ID)
	if err != nil {
		return 0, err
	}
	if !can {
		return 0, Invalid.Errorf("%s is an assistant or a viewer, and cannot be asked. Name a member.", who.Name)
	}
	return who.ID, nil
}

// mustNameEnoughApprovers refuses a new question whose addressees could not meet the policy.
func (tx *tx) mustNameEnoughApprovers(q *question, t *task) error {
	if len(q.to) == 0 {
		return nil
	}
	tally, err := tx.tally(q, t)
	if err != nil || tally == nil || tally.CanBeMet() {
		return err
	}
	return tally.Refuse("Too few of the people named may approve this. Name more, or name nobody.")
}

// insertQuestion stores a question, which pauses its task.
func (tx *tx) insertQuestion(t *task, q *question) (err error) {
	if tx.Me.IsAssistant() {
		q.ownerID = tx.Me.PersonID
	}
	q.publicID, q.taskID, q.state = textutil.NewID(), t.id, Unanswered
	q.id, err = tx.QueryID(`INSERT INTO questions (public_id, task_id, attempt, kind, asked_by, owner_id, fingerprint, editable,
			asked_at, expires_at, state, prompt, options, fields, details, exact_action, permission, held_until, project_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'open', $11, $12, $13, $14, $15, $16, $17, $18) RETURNING id`,
		q.publicID, t.id, t.attempt, q.kind, q.askedBy, q.ownerID, q.fingerprint, q.editable,
		tx.Now, q.expiresAt, q.prompt, store.JSON(&q.options), store.JSON(&q.fields),
		q.details, q.exactAction, q.permission, q.heldUntil, t.project.ID)
	if err != nil {
		return err
	}
	if err := tx.setAddressees(q.id, q.to); err != nil {
		return err
	}
	if _, err := tx.trackApprovers(q, t); err != nil {
		return err
	}
	if err := tx.scheduleReminder(t.project, q.id, 0); err != nil {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventAsked, Subject: q.id}); err != nil {
		return err
	}
	return tx.save(t)
}

func (tx *tx) setAddressees(questionID store.RowID, people []store.RowID) error {
	if len(people) == 0 {
		return nil
	}
	if err := tx.Exec(`UPDATE questions SET addressed = TRUE WHERE id = $1`, questionID); err != nil {
		return err
	}
	return sliceutil.ForEach(sliceutil.Unique(people), func(person store.RowID) error {
		return tx.Exec(`INSERT INTO addressees (question_id, person_id) VALUES ($1, $2)`, questionID, person)
	})
}
