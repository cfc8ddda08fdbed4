package account

import (
	"encoding/json"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	challengeLife = 5 * time.Minute
	// maxChallenges limits how many one session, or one network address that is not signed in, may leave unanswered.
	maxChallenges = 100
	// maxPasskeyReply is far more than any authenticator sends, in bytes.
	maxPasskeyReply = 64 << 10
)

// The purposes of the challenges that confirm no operation. That of one which does is a hash, from [Purpose.hash].
const (
	signInPurpose = "sign_in"
	addingPurpose = "adding"
)

// errPasskeyRejected does not say which check failed, as the remedy is the same.
var errPasskeyRejected = refusal.Forbidden.Errorf("The passkey was not accepted. It may have been removed, or the request may have expired or changed.")

// PasskeyOptions is the JSON of what a browser passes to navigator.credentials as publicKey, with bytes in base64url.
// The browser's reply, in the same encoding, is given back as a string.
type PasskeyOptions string

// challenge is a random value that a passkey is asked to sign. It works once, for one purpose, and is stored only as a hash.
type challenge struct {
	value   string
	purpose string
	// holder is the hash of the session that asked for it, or for a sign-in the network address.
	holder string
	site   PasskeySite
	// passkeyName is for the passkey that is being added.
	passkeyName string
}

// offerChallenge stores a challenge, and encodes the options that hold it. It makes a [store.Read] into a write. Callers open
// theirs as a read so that the form which led here does not count as having taken effect, and can be sent again.
func offerChallenge[T protocol.PublicKeyCredentialRequestOptions | protocol.PublicKeyCredentialCreationOptions](
	tx *store.Tx, c challenge, options T,
) (PasskeyOptions, error) {
	if err := tx.MustWrite(); err != nil {
		return "", err
	}
	open, err := tx.Count(`SELECT count(*) FROM passkey_challenges WHERE holder = $1 AND expires_at > $2`, c.holder, tx.Now)
	if err != nil {
		return "", err
	}
	if open >= maxChallenges {
		return "", refusal.RateLimited.Errorf("Too many unfinished requests for a passkey. Try again in %.0f minutes.", challengeLife.Minutes())
	}
	encoded, err := json.Marshal(options)
	if err != nil {
		return "", err
	}
	return PasskeyOptions(encoded), tx.Exec(`INSERT INTO passkey_challenges (hash, purpose, holder, site, passkey_name, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6)`, textutil.Hash(c.value), c.purpose, c.holder, c.site, c.passkeyName, tx.Now.Add(challengeLife))
}

// useChallenge deletes and returns a challenge, if it was made for this purpose and for the caller's session.
func useChallenge(tx *store.Tx, value, purpose string) (challenge, error) {
	c := challenge{value: value, purpose: purpose}
	err := tx.Row(`DELETE FROM passkey_challenges WHERE hash = $1 AND purpose = $2 AND expires_at > $3 RETURNING holder, site, passkey_name`,
		textutil.Hash(value), purpose, tx.Now).Scan(&c.holder, &c.site, &c.passkeyName)
	if sqldb.Missing(err) || err == nil && purpose != signInPurpose && c.holder != tx.Me.Hash {
		return c, errPasskeyRejected
	}
	return c, err
}

// sessionData is what the library checks a reply to the challenge against.
func (c challenge) sessionData(owner passkeyOwner) webauthn.SessionData {
	return webauthn.SessionData{
		Challenge: c.value, UserID: owner.WebAuthnID(), UserVerification: protocol.VerificationRequired,
		CredParams: webauthn.CredentialParametersDefault(),
	}
}

// assertion is a passkey's signature of a challenge.
type assertion = *protocol.ParsedCredentialAssertionData

func parseAssertion(text string) (assertion, error) {
	if len(text) > maxPasskeyReply {
		return nil, errPasskeyRejected
	}
	signed, err := protocol.ParseCredentialRequestResponseBytes([]byte(text))
	if err != nil {
		return nil, errPasskeyRejected
	}
	return signed, nil
}

// useAssertion checks that one of a person's passkeys signed a challenge for this purpose, and uses the challenge up.
func useAssertion(tx *store.Tx, signed assertion, personID store.RowID, purpose string) error {
	c, err := useChallenge(tx, signed.Response.CollectedClientData.Challenge, purpose)
	if err != nil {
		return err
	}
	rp, err := c.site.relyingParty()
	if err != nil {
		return err
	}
	owner, err := loadPasskeyOwner(tx, personID, c.site)
	if err != nil {
		return err
	}
	credential, err := rp.ValidateLogin(owner, c.sessionData(owner), signed)
	// A security key counts its uses. A count that has not gone up means that there is a copy of the key.
	if err != nil || credential.Authenticator.CloneWarning {
		return errPasskeyRejected
	}
	return tx.Exec(`UPDATE passkeys SET credential = $2, last_used_at = $3 WHERE id = $1`, passkeyID(credential.ID), store.JSON(credential), tx.Now)
}

// passkeyOwner is a person with their passkeys for one site. It implements [webauthn.User].
type passkeyOwner struct {
	// handle is random, and is how authenticators know the account. It is empty until the person first starts to add a passkey.
	handle      string
	email, name string
	credentials webauthn.Credentials
}

func (o passkeyOwner) WebAuthnID() []byte                         { return []byte(o.handle) }
func (o passkeyOwner) WebAuthnName() string                       { return o.email }
func (o passkeyOwner) WebAuthnDisplayName() string                { return o.name }
func (o passkeyOwner) WebAuthnCredentials() []webauthn.Credential { return o.credentials }

func loadPasskeyOwner(tx *store.Tx, personID store.RowID, site PasskeySite) (o passkeyOwner, err error) {
	if err := tx.Row(`SELECT passkey_handle, email, name FROM actors WHERE id = $1`, personID).Scan(&o.handle, &o.email, &o.name); err != nil {
		return o, err
	}
	o.credentials, err = sqldb.All(tx.SQL, func(r sqldb.Row) (c webauthn.Credential, err error) {
		err = r.Scan(store.JSON(&c))
		return c, err
	}, `SELECT credential FROM passkeys WHERE person_id = $1 AND host = $2 ORDER BY created_at, id`, personID, site.Host())
	return o, err
}

// passkeyID is the id of a passkey's row. A credential's own id can be a kilobyte long.
func passkeyID(credentialID []byte) string { return textutil.Hash(string(credentialID)) }
