package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// tokenPrefix lets secret scanners and people recognise a token.
const tokenPrefix = "dkt_"

// NewToken describes a token to make.
type NewToken struct {
	// Assistant is the assistant's name. If the owner already has one of that name, it gets a further token.
	Assistant string
	// Owner is an email address. A person can only name their own, which is the default.
	Owner    string
	Scope    store.Scope
	ReadOnly bool
	// SubmitOnly is for an outside agent, which reaches only the tasks that it makes. All of an assistant's tokens agree in this.
	SubmitOnly bool
	// MayAnswer lets the assistant relay its owner's answers, except to approvals and reviews.
	MayAnswer bool
	// ExpiresIn is zero for a token that lasts until it is revoked.
	ExpiresIn time.Duration
}

func (n *NewToken) check() error {
	switch {
	case n.ExpiresIn < 0:
		return refusal.Invalid.Errorf("A token cannot expire in the past.")
	case n.ReadOnly && n.MayAnswer:
		return refusal.Invalid.Errorf("A read-only token cannot answer questions. Choose one or the other.")
	case n.SubmitOnly && n.ReadOnly:
		return refusal.Invalid.Errorf("A submit-only token makes tasks, so it cannot be read-only. Choose one or the other.")
	case n.SubmitOnly && n.Scope.Task != "":
		return refusal.Invalid.Errorf("A submit-only token reaches only the tasks that it makes, so it cannot be for one task. Choose a project or the workspace.")
	}
	return checkActorName(&n.Assistant)
}

// AddToken makes a token, and its assistant if that is new. The token is returned once and stored only as a hash.
// A viewer's tokens can only read.
func (svc *Service) AddToken(ctx context.Context, a store.Actor, n NewToken) (string, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (string, error) {
		tx.AllowArchived() // a token can read one
		if err := tx.Me.MustBePerson("make a token"); err != nil {
			return "", err
		}
		if err := n.check(); err != nil {
			return "", err
		}
		owner, err := tokenOwner(tx, n.Owner)
		if err != nil {
			return "", err
		}
		token := tokenPrefix + rand.Text()
		assistant, err := addToken(tx, owner, n, textutil.Hash(token))
		if err != nil {
			return "", err
		}
		who, err := tx.Who(owner)
		if err != nil {
			return "", err
		}
		return token, tx.RecordAccountChange("made a token for %s, owned by %s", assistant, who.Email)
	})
}

// NewClaimToken makes a token for just the task that the caller has claimed. A retried request gets the same one.
func NewClaimToken(tx *store.Tx, projectID, taskID store.RowID, claimID string) (string, error) {
	mac := hmac.New(sha256.New, []byte(tx.Me.Seed))
	mac.Write([]byte(claimID))
	token := tokenPrefix + base32.StdEncoding.EncodeToString(mac.Sum(nil)[:20])
	return token, tx.Exec(`INSERT INTO tokens
		(hash, assistant_id, project_id, task_id, root_task_id, claim_id, parent_hash, read_only, may_answer, expires_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE, FALSE, $8, $9) ON CONFLICT (hash) DO NOTHING`,
		textutil.Hash(token), tx.Me.ID, projectID, taskID, tx.Me.RootID, claimID, tx.Me.Hash, tx.Me.ExpiresAt, tx.Now)
}

func addToken(tx *store.Tx, owner store.RowID, n NewToken, hash string) (assistant store.RowID, err error) {
	if err := narrowFor(tx, owner, n.Scope); err != nil {
		return 0, err
	}
	if err := checkTokenCount(tx, owner); err != nil {
		return 0, err
	}
	assistant, err = findOrAddAssistant(tx, owner, n.Assistant, n.SubmitOnly)
	if err != nil {
		return 0, err
	}
	var expires store.Instant
	if n.ExpiresIn > 0 {
		expires = tx.Now.Add(n.ExpiresIn)
	}
	return assistant, tx.Exec(`INSERT INTO tokens (hash, assistant_id, project_id, task_id, read_only, may_answer, expires_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		hash, assistant, tx.Me.ProjectID, tx.Me.TaskID, n.ReadOnly, n.MayAnswer, expires, tx.Now)
}

// maxTokens is how many tokens and OAuth connections one person's assistants may have. Those of claims do not count.
const maxTokens = 1000

// checkTokenCount does not hold back the operator, who has the database anyway.
func checkTokenCount(tx *store.Tx, owner store.RowID) error {
	if tx.Me.Kind == store.OperatorActor {
		return nil
	}
	count, err := sqldb.Value[int](tx.SQL, `SELECT count(*) FROM actors a JOIN tokens k ON k.assistant_id = a.id
		WHERE a.owner_id = $1 AND k.claim_id IS NULL AND (k.expires_at IS NULL OR k.expires_at > $2)`, owner, tx.Now)
	if count >= maxTokens {
		return refusal.TooLarge.Errorf("One person's assistants can have %d tokens. Revoke some under Assistants first.", maxTokens)
	}
	return err
}

func tokenOwner(tx *store.Tx, email string) (store.RowID, error) {
	if tx.Me.Kind == store.OperatorActor {
		return findPersonID(tx, email)
	}
	me, err := tx.Who(tx.Me.ID)
	if err != nil {
		return 0, err
	}
	if email != "" && textutil.EmailKey(email) != me.Email {
		return 0, refusal.Forbidden.Errorf("You can only make tokens for your own assistants.")
	}
	return tx.Me.ID, nil
}

// narrowFor is [store.Tx.Narrow] for a new token's scope, which the token's owner must be able to see too.
func narrowFor(tx *store.Tx, owner store.RowID, s store.Scope) error {
	if err := tx.Narrow(s); err != nil {
		return err
	}
	if tx.Me.ProjectID == 0 {
		return nil
	}
	p, err := tx.Project(tx.Me.ProjectID)
	if err != nil {
		return err
	}
	in, err := tx.IsInProject(p, owner)
	if err != nil {
		return err
	}
	if !in {
		return refusal.Forbidden.Errorf("The owner is not a member of %s, so the token could see nothing.", p.Key)
	}
	return nil
}

// findOrAddAssistant returns the owner's assistant of this name, enabling it again if it was revoked, or else makes one.
func findOrAddAssistant(tx *store.Tx, owner store.RowID, name string, submitOnly bool) (store.RowID, error) {
	namesakes, err := sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE a.name_key = $1 AND a.stand_in_email IS NULL`, textutil.NameKey(name))
	if err != nil {
		return 0, err
	}
	for _, who := range namesakes {
		if who.IsAssistant() && who.PersonID == owner {
			if err := mustKeepKind(tx, who, submitOnly); err != nil {
				return 0, err
			}
			return who.ID, tx.Exec(`UPDATE actors SET disabled_at = NULL WHERE id = $1`, who.ID)
		}
	}
	if len(namesakes) > 0 {
		return 0, refusal.Conflict.Errorf("The name %s belongs to a person or to somebody else's assistant. Choose another.", textutil.Quote(name))
	}
	return tx.QueryID(`INSERT INTO actors (name, name_key, owner_id, submit_only, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING id`,
		name, textutil.NameKey(name), owner, submitOnly, tx.Now)
}

// mustKeepKind refuses to give one assistant both submit-only tokens and others, even after a revocation. A submit-only token
// reads whatever its assistant made, so it would read the wider token's tasks.
func mustKeepKind(tx *store.Tx, assistant store.Who, submitOnly bool) error {
	was, err := sqldb.Value[bool](tx.SQL, `SELECT submit_only FROM actors WHERE id = $1`, assistant.ID)
	switch {
	case err != nil || was == submitOnly:
		return err
	case was:
		return refusal.Conflict.Errorf("%s is an outside agent, whose tokens are all submit-only. Choose another name for wider access.", assistant.Name)
	default:
		return refusal.Conflict.Errorf("%s has had wider access, and a submit-only token would read the tasks that it made. Choose another name.", assistant.Name)
	}
}
