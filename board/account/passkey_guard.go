package account

import (
	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// Purpose is what a passkey confirms. An assertion made for one purpose is refused for any other.
type Purpose struct {
	// Act completes "Confirm with your passkey to", and names what is changed: "make ana@example.com an admin".
	Act string
	// Detail is bound too but not shown, such as a question's id and the text approved.
	Detail string
}

// RequirePasskey refuses a signed-in person unless the operation came with their passkey's assertion for this purpose, which it uses up.
// The command line needs none.
func RequirePasskey(tx *store.Tx, p Purpose) error {
	if tx.Me.Kind == store.OperatorActor {
		return nil
	}
	return refusal.Forbidden.Errorf("Confirm with your passkey to %s.", p.Act)
}

// GuardApprovers is [RequirePasskey] for a change that could make an approver. It needs a passkey only if some project's policy does.
func GuardApprovers(tx *store.Tx, p Purpose) error {
	needed, err := tx.Exists(`SELECT 1 FROM projects WHERE approvals_need_passkey`)
	if err != nil || !needed {
		return err
	}
	return RequirePasskey(tx, p)
}

// HasPasskey reports whether a person has a passkey.
func HasPasskey(tx *store.Tx, personID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM passkeys WHERE person_id = $1`, personID)
}
