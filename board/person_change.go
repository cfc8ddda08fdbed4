package board

import (
	"context"
	"strconv"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// PersonChange is an admin's change to an account. Zero fields change nothing.
type PersonChange struct {
	Role Role
	// Disabled stops the person and their assistants at once, and hands back what those had claimed.
	Disabled *bool
	// Password also signs the person out everywhere.
	Password *string
	// RevokeAll revokes the account's [Leftovers].
	RevokeAll bool
}

// UpdatePerson changes an account. Only admins can, and the last admin stays one.
func (b *Board) UpdatePerson(ctx context.Context, a Actor, email string, c PersonChange) error {
	var hash string
	if c.Password != nil {
		var err error
		hash, err = b.hashNewPassword(ctx, *c.Password)
		if err != nil {
			return refusal.Wrap(err)
		}
	}
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return err
		}
		p, err := tx.person(email)
		if err != nil {
			return err
		}
		tx.Wake(wake.AccessChanged)
		if hash != "" {
			if err := tx.setPassword(p.ID, hash); err != nil {
				return err
			}
			if err := tx.RecordAccountChange("set a new password for %s", p.ID); err != nil {
				return err
			}
		}
		if c.RevokeAll {
			if err := tx.revokeLeftovers(p.ID); err != nil {
				return err
			}
		}
		return tx.keepingAnAdmin(func() error {
			if err := tx.setRole(p, c.Role); err != nil || c.Disabled == nil {
				return err
			}
			return tx.setDisabled(p, *c.Disabled)
		})
	})
}

func (tx *tx) keepingAnAdmin(step func() error) error {
	had, err := tx.hasAdmin()
	if err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	has, err := tx.hasAdmin()
	if err == nil && had && !has {
		return Conflict.Errorf("That would leave no admin. Make somebody else an admin first.")
	}
	return err
}

// setPassword ends every other way in that the person had: sign-ins, links that would start one, and what a sign-in linked.
func (tx *tx) setPassword(id store.RowID, hash string) error {
	if err := tx.Exec(`UPDATE actors SET password_hash = $2 WHERE id = $1`, id, hash); err != nil {
		return err
	}
	if err := tx.shutOut(id); err != nil {
		return err
	}
	who, err := tx.Who(id)
	if err != nil {
		return err
	}
	if err := tx.dropBorrowedIdentities(id); err != nil {
		return err
	}
	// A new password is the way back in for somebody who was throttled.
	return tx.Exec(`DELETE FROM sign_in_attempts WHERE email_hash = $1`, textutil.Hash(who.Email))
}

func (tx *tx) shutOut(id store.RowID) error {
	tx.Wake(wake.AccessChanged)
	if err := tx.Exec(`DELETE FROM sessions WHERE person_id = $1`, id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM links WHERE person_id = $1`, id)
}

func (tx *tx) setRole(p Person, role Role) error {
	if role == "" || role == p.Role {
		return nil
	}
	if err := checkRole(role); err != nil {
		return err
	}
	if err := tx.recordPersonChange(p.ID, propRole, string(p.Role), string(role)); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE actors SET role = $2 WHERE id = $1`, p.ID, role); err != nil {
		return err
	}
	if err := tx.voidLinksBy(p.ID); err != nil {
		return err
	}
	if err := tx.followAccess(); err != nil {
		return err
	}
	return tx.RecordAccountChange("changed the role of %s to %s", p.ID, role)
}

func (tx *tx) setDisabled(p Person, disabled bool) error {
	if disabled == p.Disabled {
		return nil
	}
	if err := tx.recordPersonChange(p.ID, propDisabled, strconv.FormatBool(p.Disabled), strconv.FormatBool(disabled)); err != nil {
		return err
	}
	if !disabled {
		if err := tx.Exec(`UPDATE actors SET disabled_at = NULL WHERE id = $1`, p.ID); err != nil {
			return err
		}
		if err := tx.followAccess(); err != nil {
			return err
		}
		return tx.RecordAccountChange("enabled %s", p.ID)
	}
	if err := tx.Exec(`UPDATE actors SET disabled_at = $2 WHERE id = $1`, p.ID, tx.Now); err != nil {
		return err
	}
	if err := tx.shutOut(p.ID); err != nil {
		return err
	}
	if err := tx.voidLinksBy(p.ID); err != nil {
		return err
	}
	if err := tx.followAccess(); err != nil {
		return err
	}
	return tx.RecordAccountChange("disabled %s", p.ID)
}
