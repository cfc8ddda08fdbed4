package githubhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/go-github/v93/github"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// MaxBody is the size of the largest delivery, in bytes. An edit of the longest description that GitHub allows takes less.
const MaxBody = 5 << 20

// errSignature also answers for a project that does not exist or has no webhook, so that a stranger cannot list projects.
var errSignature = refusal.Forbidden.Errorf("The signature is missing or wrong, so nothing was changed. " +
	"Check the webhook's address and secret against the project's GitHub settings in Docket.")

// Delivery is one request from GitHub.
type Delivery struct {
	// Project is the key in the request's address.
	Project string
	// Event is the X-GitHub-Event header, and Signature is X-Hub-Signature-256.
	Event, Signature string
	// MediaType is the Content-Type, without parameters.
	MediaType string
	Body      []byte
}

// hook is a project's webhook, as far as a delivery needs it.
type hook struct {
	projectID          store.RowID
	repository, secret string
}

// notice is what a delivery tells, read before the transaction.
type notice struct {
	// repository is empty for an organisation's ping, and for an event that Docket does not use.
	repository string
	// apply stores the news, and says what came of it.
	apply func(*store.Tx, *store.ProjectRow) (string, error)
}

// Deliver acts on a delivery, and says what came of it. The signature stands in for an actor. A delivery without the right one
// writes nothing, and any other is kept as the project's last, even if it is refused.
func (svc *Service) Deliver(ctx context.Context, d Delivery) (string, error) {
	signed, err := store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (hook, error) { return findHook(tx, d.Project) })
	if err != nil {
		return "", err
	}
	if github.ValidateSignature(d.Signature, d.Body, []byte(signed.secret)) != nil {
		return "", errSignature
	}
	n, unreadable := d.read()
	receipt, err := store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (r Receipt, err error) {
		p, err := tx.Project(signed.projectID)
		if err != nil {
			return r, err
		}
		h, err := findHook(tx, p.Key)
		switch {
		case err != nil:
			return r, err
		case h.secret != signed.secret:
			return r, errSignature
		case !p.IsActive():
			return r, p.MustBeActive()
		case unreadable != nil:
			r = Receipt{Refused: true, Result: unreadable.Error()}
		case n.repository != "" && !strings.EqualFold(n.repository, h.repository):
			r = Receipt{Refused: true, Result: fmt.Sprintf("This is from the repository %s, and %s is connected to %s, so nothing was changed.",
				textutil.Quote(n.repository), p.Key, h.repository)}
		default:
			err = tx.AsBoard(func() (err error) {
				r.Result, err = n.apply(tx, p)
				return err
			})
			if err != nil {
				return r, err
			}
		}
		return r, tx.Exec(`UPDATE github_hooks SET last_at = $2, last_event = $3, last_result = $4, last_refused = $5 WHERE project_id = $1`,
			p.ID, tx.Now, textutil.Excerpt(textutil.NameKey(d.Event), refusal.MaxName), r.Result, r.Refused)
	})
	if receipt.Refused {
		return "", refusal.Invalid.Errorf("%s", receipt.Result)
	}
	return receipt.Result, err
}

// findHook returns a project's webhook. Where there is none it returns one with a random secret, whose signature fails by the same
// steps as a wrong one.
func findHook(tx *store.Tx, project string) (h hook, err error) {
	err = tx.Row(`SELECT h.project_id, h.repository, h.secret FROM projects p JOIN github_hooks h ON h.project_id = p.id WHERE p.key = $1`,
		strings.ToUpper(textutil.NameKey(project))).Scan(&h.projectID, &h.repository, &h.secret)
	if sqldb.Missing(err) {
		return hook{secret: rand.Text()}, nil
	}
	return h, err
}

var errPayload = refusal.Invalid.Errorf("The body is not the payload of the event that X-GitHub-Event names, so nothing was changed.")

// read parses a delivery whose signature has been checked.
func (d Delivery) read() (notice, error) {
	payload, err := github.ValidatePayloadFromBody(d.MediaType, bytes.NewReader(d.Body), "", nil)
	if err != nil {
		return notice{}, refusal.Invalid.Errorf("The body could not be read, so nothing was changed. Set the webhook's content type to application/json.")
	}
	switch d.Event {
	case "":
		return notice{}, refusal.Invalid.Errorf("The X-GitHub-Event header is missing, so nothing was changed.")
	case "ping":
		return decode(payload, readPing)
	case "pull_request":
		return decode(payload, readPullRequest)
	case "check_run":
		return decode(payload, readCheckRun)
	case "check_suite":
		return decode(payload, readCheckSuite)
	case "status":
		return decode(payload, readStatus)
	}
	return onlySays("", "Docket does not use this event. It uses pull requests, check runs, check suites and statuses."), nil
}

func decode[Event any](payload []byte, read func(*Event) (notice, error)) (notice, error) {
	var e Event
	if json.Unmarshal(payload, &e) != nil {
		return notice{}, errPayload
	}
	return read(&e)
}

// onlySays returns a notice that changes nothing.
func onlySays(repository, result string) notice {
	return notice{repository, func(*store.Tx, *store.ProjectRow) (string, error) { return result, nil }}
}

// readPing also catches the usual mistake in setting up: a new webhook sends only pushes.
func readPing(e *github.PingEvent) (notice, error) {
	for _, event := range e.GetHook().GetEvents() {
		if event == "pull_request" || event == "*" {
			return onlySays(e.GetRepo().GetFullName(), "The webhook works."), nil
		}
	}
	return onlySays(e.GetRepo().GetFullName(), "The secret is right, but the webhook does not send pull requests. Select that event on GitHub."), nil
}
