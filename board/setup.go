package board

import (
	"context"

	"docket/board/account"
	"docket/board/internal/store"
)

// Setup is the first-run form.
type Setup struct {
	Secret    string
	Admin     account.NewPerson // its role is ignored, and it has no password exactly if they are turned off
	Project   NewProject
	UserAgent string
}

// SetUp uses a one-time link to make the first admin and a project, and signs the admin in.
func (b *Board) SetUp(ctx context.Context, s Setup) (account.Session, error) {
	return b.Accounts.AddFirstAdmin(ctx, s.Secret, s.Admin, s.UserAgent, func(t *store.Tx) error {
		if err := s.Project.check(); err != nil {
			return err
		}
		_, err := txOf(t).addProject(s.Project)
		return err
	})
}
