package boardtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"docket/board"
	"docket/board/account"
)

// PasskeySite is where the passkeys of [Board.Passkey] are made: that of a server started with no options.
const PasskeySite account.PasskeySite = "http://localhost:7070"

// Authenticator is a security key and its browser, in software. It holds one passkey.
type Authenticator struct {
	// Site is the origin that the browser reports.
	Site account.PasskeySite
	// SkipsVerification makes it sign on a touch alone, with no PIN or fingerprint.
	SkipsVerification bool
	// Uses is the count that its next signature goes on from.
	Uses uint32

	board   *Board
	id      []byte
	private ed25519.PrivateKey
}

// Authenticator returns one whose passkey the board does not know yet.
func (b *Board) Authenticator() *Authenticator {
	_, private, err := ed25519.GenerateKey(nil)
	b.check(err)
	return &Authenticator{Site: PasskeySite, board: b, id: []byte(rand.Text()), private: private}
}

// Passkey adds a person's first passkey, with their password.
func (b *Board) Passkey(p Person) *Authenticator {
	b.t.Helper()
	k := b.Authenticator()
	options, err := b.Accounts.StartAddingPasskey(b.t.Context(), p.Actor, account.NewPasskey{Name: "Key", Site: k.Site, Password: Password})
	b.check(err)
	b.check(b.Accounts.AddPasskey(b.t.Context(), p.Actor, k.Create(options)))
	return k
}

// Confirm runs an operation as a page does: if it is refused for want of a passkey, it runs again with this one's assertion.
func (k *Authenticator) Confirm(a board.Actor, operation func(board.Actor) error) error {
	k.board.t.Helper()
	err := operation(a)
	if err == nil || board.ErrorOf(err).Unconfirmed == nil {
		return err
	}
	return operation(a.WithAssertion(k.AssertionFor(a, err)))
}

// AssertionFor signs for an operation that was refused for want of a passkey. Give the result to [board.Actor.WithAssertion].
func (k *Authenticator) AssertionFor(a board.Actor, refused error) string {
	b := k.board
	b.t.Helper()
	if refused == nil || board.ErrorOf(refused).Unconfirmed == nil {
		b.t.Fatalf("boardtest: the operation did not ask for a passkey: %v", refused)
	}
	options, err := b.Accounts.StartConfirming(b.t.Context(), a, k.Site, *board.ErrorOf(refused).Unconfirmed)
	b.check(err)
	return k.Sign(options)
}

// Create answers as navigator.credentials.create does.
func (k *Authenticator) Create(options account.PasskeyOptions) string {
	publicKey, err := webauthncbor.Marshal(webauthncose.OKPPublicKeyData{
		PublicKeyData: webauthncose.PublicKeyData{KeyType: int64(webauthncose.OctetKey), Algorithm: int64(webauthncose.AlgEdDSA)},
		Curve:         int64(webauthncose.Ed25519), XCoord: k.private[ed25519.SeedSize:],
	})
	k.board.check(err)
	var model [16]byte
	data := slices.Concat(k.authenticatorData(protocol.FlagAttestedCredentialData), model[:], []byte{0, byte(len(k.id))}, k.id, publicKey)
	attestation, err := webauthncbor.Marshal(struct {
		Format    string   `cbor:"fmt"`
		Statement struct{} `cbor:"attStmt"`
		Data      []byte   `cbor:"authData"`
	}{Format: "none", Data: data})
	k.board.check(err)
	return k.reply(map[string]protocol.URLEncodedBase64{"clientDataJSON": k.clientData(protocol.CreateCeremony, options), "attestationObject": attestation})
}

// Sign answers as navigator.credentials.get does.
func (k *Authenticator) Sign(options account.PasskeyOptions) string {
	k.Uses++
	data, client := k.authenticatorData(0), k.clientData(protocol.AssertCeremony, options)
	clientHash := sha256.Sum256(client)
	signature := ed25519.Sign(k.private, slices.Concat(data, clientHash[:]))
	return k.reply(map[string]protocol.URLEncodedBase64{"clientDataJSON": client, "authenticatorData": data, "signature": signature})
}

func (k *Authenticator) authenticatorData(flags protocol.AuthenticatorFlags) []byte {
	flags |= protocol.FlagUserPresent
	if !k.SkipsVerification {
		flags |= protocol.FlagUserVerified
	}
	host := sha256.Sum256([]byte(k.Site.Host()))
	return binary.BigEndian.AppendUint32(append(host[:], byte(flags)), k.Uses)
}

func (k *Authenticator) clientData(ceremony protocol.CeremonyType, options account.PasskeyOptions) []byte {
	var asked struct {
		Challenge string `json:"challenge"`
	}
	k.board.check(json.Unmarshal([]byte(options), &asked))
	data, err := json.Marshal(protocol.CollectedClientData{Type: ceremony, Challenge: asked.Challenge, Origin: string(k.Site)})
	k.board.check(err)
	return data
}

func (k *Authenticator) reply(response map[string]protocol.URLEncodedBase64) string {
	id := base64.RawURLEncoding.EncodeToString(k.id)
	text, err := json.Marshal(struct {
		ID       string                               `json:"id"`
		RawID    string                               `json:"rawId"`
		Type     string                               `json:"type"`
		Response map[string]protocol.URLEncodedBase64 `json:"response"`
	}{id, id, "public-key", response})
	k.board.check(err)
	return string(text)
}
