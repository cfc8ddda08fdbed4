package web

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"docket/web/internal/sso"
)

// tripCookie is what a browser holds while it visits the sign-on provider. It is encrypted with the state, which travels only in
// addresses. So another server on this host, which gets the cookie, can neither finish the sign-on nor read the invitation.
type tripCookie struct {
	Secret string `json:"secret"`
	// Invitation is the secret of the link that is being accepted, of which the board has only a hash.
	Invitation string `json:"invitation"`
	// KeepsProof is that of the visit that began the trip.
	KeepsProof bool `json:"keeps_proof"`
}

// tripCookieName depends on the state, so that each tab has its own cookie.
func (s *site) tripCookieName(state string) string {
	return fmt.Sprintf("%s_%.8x", s.cookieName(), sha256.Sum256([]byte(state)))
}

func tripCipher(state string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("cookie " + state))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *site) setTripCookie(v visit, c tripCookie, expires time.Time) error {
	state := sso.State(c.Secret)
	aead, err := tripCipher(state)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(c)
	if err != nil {
		return err
	}
	value := base64.RawURLEncoding.EncodeToString(aead.Seal(nil, nil, plain, nil))
	v.SetCookie(s.newCookie(s.tripCookieName(state), value, expires.Sub(s.board.Now())))
	return nil
}

// takeTripCookie gives the zero tripCookie unless this browser began the trip with that state.
func (s *site) takeTripCookie(v visit, state string) tripCookie {
	cookie, err := v.Cookie(s.tripCookieName(state))
	if err != nil {
		return tripCookie{}
	}
	c, err := openTripCookie(cookie.Value, state)
	if err != nil || sso.State(c.Secret) != state {
		return tripCookie{}
	}
	s.forget(v, cookie.Name)
	return c
}

func openTripCookie(value, state string) (c tripCookie, err error) {
	sealed, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil {
		return c, err
	}
	aead, err := tripCipher(state)
	if err != nil {
		return c, err
	}
	plain, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(plain, &c)
	return c, err
}
