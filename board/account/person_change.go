package account

import (
	"context"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/standing"
)

// PersonChange is an admin's change to an account. Zero fields change nothing.
type PersonChange struct {
	Role store.Role
	// Disabled stops the person and their assistants at once, and hands back what those had claimed.
	Disabled *bool
	// Password also signs the person out everywhere.
	Password *string
	// RevokeAll revokes the account's [Leftovers], and with a new password also its passkeys.
	RevokeAll bool
}

// RoleLoss is what a person loses when their role changes.
type RoleLoss struct {
	// Administration covers managing people and projects, the private projects that they are not a member of,
	// and the invitations and reset links that they made.
	Administration bool
	// Writing covers their assistants too, whose claims are handed back.
	Writing bool
}

// Any reports whether anything is lost.
func (l RoleLoss) Any() bool { return l.Administration || l.Writing }

// LostByRoleChange says what a person would lose by going from one role to another.
func LostByRoleChange(from, to store.Role) RoleLoss {
	return RoleLoss{
		Administration: from == store.Admin && (to == store.Member || to == store.Viewer),
		Writing:        from != store.Viewer && to == store.Viewer,
	}
}

// UpdatePerson changes an account. Only admins can, and the last admin stays one.
func (svc *Service) UpdatePerson(ctx context.Context, a store.Actor, email string, c PersonChange) error {
	var hash string
	if c.Password != nil {
		err := svc.mustBeAdminToHash(ctx, a, "change accounts")
		if err != nil {
			return err
		}
		hash, err = svc.hashNewPassword(ctx, *c.Password)
		if err != nil {
			return refusal.Wrap(err)
		}
	}
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return err
		}
		p, err := FindPerson(tx, email)
		if err != nil {
			return err
		}
		if err := guardPersonChange(tx, p, c); err != nil {
			return err
		}
		tx.Wake(wake.AccessChanged)
		if hash != "" {
			if err := setPassword(tx, p.ID, hash); err != nil {
				return err
			}
			if err := tx.RecordAccountChange("set a new password for %s", p.ID); err != nil {
				return err
			}
		}
		if hash != "" && c.RevokeAll {
			if err := removeAllPasskeys(tx, p.ID); err != nil {
				return err
			}
		}
		if c.RevokeAll {
			if err := revokeLeftovers(tx, p.ID); err != nil {
				return err
			}
		}
		return keepingAnAdmin(tx, func() error {
			if err := setRole(tx, p, c.Role); err != nil {
				return err
			}
			if c.Disabled == nil {
				return nil
			}
			return setDisabled(tx, p, *c.Disabled)
		})
	})
}

// guardPersonChange asks for one confirmation of all that c changes. Taking rights away needs it too, since a project that loses
// its last reviewer is reviewed by any member.
func guardPersonChange(tx *store.Tx, p Person, c PersonChange) error {
	var acts []string
	if c.Role != "" && c.Role != p.Role {
		if err := checkRole(c.Role); err != nil {
			return err
		}
		acts = append(acts, "change the role of "+p.Email+" to "+string(c.Role))
	}
	switch {
	case c.Disabled == nil || *c.Disabled == p.Disabled:
	case *c.Disabled:
		acts = append(acts, "disable "+p.Email)
	default:
		acts = append(acts, "enable "+p.Email)
	}
	if c.Password != nil {
		acts = append(acts, "set a new password for "+p.Email)
		if c.RevokeAll {
			acts = append(acts, "remove their passkeys")
		}
	}
	if len(acts) == 0 {
		return nil
	}
	return GuardApprovers(tx, Purpose{Act: strings.Join(acts, ", and ")})
}

// keepingAnAdmin runs step, and returns a refusal if that removed the last admin.
func keepingAnAdmin(tx *store.Tx, step func() error) error {
	had, err := hasAdmin(tx)
	if err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	has, err := hasAdmin(tx)
	if err != nil {
		return err
	}
	if had && !has {
		return refusal.Conflict.Errorf("That would leave no admin. Make somebody else an admin first.")
	}
	return nil
}

// setPassword stores a new password hash. It also ends what somebody with the old password could still sign in with: sessions,
// sign-in and reset links, and single sign-on identities that were linked under another address. Their standing permissions end too.
func setPassword(tx *store.Tx, id store.RowID, hash string) error {
	if err := tx.Exec(`UPDATE actors SET password_hash = $2 WHERE id = $1`, id, hash); err != nil {
		return err
	}
	if err := signOutEverywhere(tx, id); err != nil {
		return err
	}
	who, err := tx.Who(id)
	if err != nil {
		return err
	}
	if err := standing.EndMadeBy(tx, id); err != nil {
		return err
	}
	if err := dropUnverifiedIdentities(tx, id); err != nil {
		return err
	}
	// A new password is the way back in for somebody who was throttled.
	return tx.Exec(`DELETE FROM sign_in_attempts WHERE email_hash = $1`, textutil.Hash(who.Email))
}

func signOutEverywhere(tx *store.Tx, id store.RowID) error {
	if err := endSessionsOf(tx, id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM links WHERE person_id = $1`, id)
}

func endSessionsOf(tx *store.Tx, personID store.RowID) error {
	if err := notify.RemoveDevices(tx, personID); err != nil {
		return err
	}
	return tx.DeleteSessions(`person_id = $1`, personID)
}

func setRole(tx *store.Tx, p Person, role store.Role) error {
	if role == "" || role == p.Role {
		return nil
	}
	if err := checkRole(role); err != nil {
		return err
	}
	if err := recordPersonChange(tx, p.ID, propRole, string(p.Role), string(role)); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE actors SET role = $2 WHERE id = $1`, p.ID, role); err != nil {
		return err
	}
	if err := voidLinksBy(tx, p.ID); err != nil {
		return err
	}
	if err := tx.Hooks.AccessChanged(); err != nil {
		return err
	}
	return tx.RecordAccountChange("changed the role of %s to %s", p.ID, role)
}

// setDisabled enables or disables an account. Disabling signs the person out and voids their links. Through
// [store.Hooks], it also hands back their assistants' claims (see board/lost_access.go).
func setDisabled(tx *store.Tx, p Person, disabled bool) error {
	if disabled == p.Disabled {
		return nil
	}
	if err := recordPersonChange(tx, p.ID, propDisabled, strconv.FormatBool(p.Disabled), strconv.FormatBool(disabled)); err != nil {
		return err
	}
	if !disabled {
		if err := tx.Exec(`UPDATE actors SET disabled_at = NULL WHERE id = $1`, p.ID); err != nil {
			return err
		}
		if err := tx.Hooks.AccessChanged(); err != nil {
			return err
		}
		return tx.RecordAccountChange("enabled %s", p.ID)
	}
	if err := tx.Exec(`UPDATE actors SET disabled_at = $2 WHERE id = $1`, p.ID, tx.Now); err != nil {
		return err
	}
	if err := signOutEverywhere(tx, p.ID); err != nil {
		return err
	}
	if err := voidLinksBy(tx, p.ID); err != nil {
		return err
	}
	if err := tx.Hooks.AccessChanged(); err != nil {
		return err
	}
	return tx.RecordAccountChange("disabled %s", p.ID)
}
