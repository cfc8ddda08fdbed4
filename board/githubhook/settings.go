// Package githubhook receives GitHub's webhook for a project. It links the pull requests that name a task, keeps their
// state and checks, and lets a merge complete the tasks that it closes. It never calls GitHub.
//
// delivery.go checks a delivery's signature and repository, and hands it to pull_request.go or checks.go. keys.go finds the
// tasks that a pull request names. GitHub may repeat deliveries and send them in any order, so the latest known state of each
// pull request and check is stored, and a delivery is compared with that.
package githubhook

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// The settings that a project's history has for its webhook.
const (
	propRepository store.Property = "github_repository"
	propSecret     store.Property = "github_secret" // with no values
)

// Service manages projects' webhooks and takes their deliveries.
type Service struct{ store *store.Store }

// New returns the service for a store.
func New(s *store.Store) *Service { return &Service{s} }

// Settings describes a project's webhook. Repository is empty if it has none.
type Settings struct {
	Project string
	// Repository is an owner and a name, such as octo/website.
	Repository string
	// Secret is set only in the reply of the call that made it.
	Secret string
	// Last is the latest delivery that had the right signature. Its At is zero if there has been none.
	Last Receipt
}

// Receipt says what came of a delivery.
type Receipt struct {
	At time.Time
	// Event is GitHub's name for the kind of delivery, such as pull_request.
	Event string
	// Result is in sentences, and holds nothing that was written in a pull request.
	Result  string
	Refused bool
}

// Settings returns a project's webhook, without its secret. Only admins can.
func (svc *Service) Settings(ctx context.Context, a store.Actor, project string) (Settings, error) {
	return svc.asAdmin(ctx, a, store.Read, project, func(*store.Tx, *store.ProjectRow, *Settings) error { return nil })
}

// SetRepository says which repository's deliveries a project takes. The first call makes the secret, and later ones keep it.
func (svc *Service) SetRepository(ctx context.Context, a store.Actor, project, repository string) (Settings, error) {
	return svc.asAdmin(ctx, a, store.Write, project, func(tx *store.Tx, p *store.ProjectRow, s *Settings) error {
		name, err := repositoryName(repository)
		if err != nil {
			return err
		}
		if err := tx.RecordSetting(p, propRepository, s.Repository, name); err != nil {
			return err
		}
		isNew := s.Repository == ""
		s.Repository = name
		if !isNew {
			return tx.Exec(`UPDATE github_hooks SET repository = $2 WHERE project_id = $1`, p.ID, name)
		}
		s.Secret = rand.Text()
		return tx.Exec(`INSERT INTO github_hooks (project_id, repository, secret, secret_id, secret_made_at) VALUES ($1, $2, $3, $4, $5)`,
			p.ID, name, s.Secret, textutil.NewID(), tx.Now)
	})
}

// ReplaceSecret makes a new secret. The old one stops working at once.
func (svc *Service) ReplaceSecret(ctx context.Context, a store.Actor, project string) (Settings, error) {
	return svc.asAdmin(ctx, a, store.Write, project, func(tx *store.Tx, p *store.ProjectRow, s *Settings) error {
		if s.Repository == "" {
			return refusal.Conflict.Errorf("%s is not connected to GitHub. Give its repository first.", p.Key)
		}
		s.Secret = rand.Text()
		if err := tx.AppendEvent(p, 0, store.Event{Kind: store.EventConfigured, Field: propSecret}); err != nil {
			return err
		}
		return tx.Exec(`UPDATE github_hooks SET secret = $2, secret_id = $3, secret_made_at = $4 WHERE project_id = $1`,
			p.ID, s.Secret, textutil.NewID(), tx.Now)
	})
}

// Disconnect ends a project's webhook. Its tasks keep their links, and a merge that has acted never acts again.
func (svc *Service) Disconnect(ctx context.Context, a store.Actor, project string) error {
	_, err := svc.asAdmin(ctx, a, store.Write, project, func(tx *store.Tx, p *store.ProjectRow, s *Settings) error {
		if err := tx.RecordSetting(p, propRepository, s.Repository, ""); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM github_hooks WHERE project_id = $1`, p.ID)
	})
	return err
}

// asAdmin runs fn on a project's settings, and returns them as fn leaves them.
func (svc *Service) asAdmin(ctx context.Context, a store.Actor, mode store.Mode, project string,
	fn func(*store.Tx, *store.ProjectRow, *Settings) error,
) (Settings, error) {
	return store.InTxResult(ctx, svc.store, a, mode, func(tx *store.Tx) (Settings, error) {
		p, err := tx.FindProjectAsAdmin(project)
		if err != nil {
			return Settings{}, err
		}
		s := Settings{Project: p.Key}
		err = tx.Row(`SELECT repository, last_at, last_event, last_result, last_refused FROM github_hooks WHERE project_id = $1`, p.ID).
			Scan(&s.Repository, store.ScanTime(&s.Last.At), &s.Last.Event, &s.Last.Result, &s.Last.Refused)
		if err != nil && !sqldb.Missing(err) {
			return s, err
		}
		err = fn(tx, p, &s)
		return s, err
	})
}

var repositoryPattern = regexp.MustCompile(`^(?:https://[^/@]+/|git@[^:]+:|github\.com/)?([\w-]{1,100}/[\w.-]{1,100}?)(?:\.git)?/?$`)

// repositoryName returns "owner/name", given that or the repository's address.
func repositoryName(typed string) (string, error) {
	match := repositoryPattern.FindStringSubmatch(strings.TrimSpace(typed))
	if match == nil {
		return "", refusal.Invalid.Errorf("That is not a repository. Give its owner and name, such as octo/website.")
	}
	return match[1], nil
}
