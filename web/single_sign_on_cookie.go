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

// signOnCookie is what a browser holds during a login attempt at the single sign-on provider. It is encrypted with the
// OAuth state, which travels only in addresses. So another server on this host, which is also sent the cookie,
// can neither finish the attempt nor read the invitation.
type signOnCookie struct {
	Secret string `json:"secret"`
	// Invitation is the secret of the link that is being accepted, of which the board has only a hash.
	Invitation string `json:"invitation"`
	// CanStoreProof is copied from the request that began the attempt.
	CanStoreProof bool `json:"keeps_proof"`
}

// signOnCookieName depends on the state, so that each tab has its own cookie.
func (s *site) signOnCookieName(state string) string {
	return fmt.Sprintf("%s_%.8x", s.cookieName(), sha256.Sum256([]byte(state)))
}

func signOnCipher(state string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("cookie " + state))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *site) setSignOnCookie(v visit, c signOnCookie, expires time.Time) error {
	state := sso.State(c.Secret)
	aead, err := signOnCipher(state)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(c)
	if err != nil {
		return err
	}
	value := base64.RawURLEncoding.EncodeToString(aead.Seal(nil, nil, plain, nil))
	v.SetCookie(s.newCookie(s.signOnCookieName(state), value, expires.Sub(s.board.Now())))
	return nil
}

// takeSignOnCookie reads and clears the cookie. It gives the zero value unless this browser began the attempt with that state.
func (s *site) takeSignOnCookie(v visit, state string) signOnCookie {
	cookie, err := v.Cookie(s.signOnCookieName(state))
	if err != nil {
		return signOnCookie{}
	}
	c, err := decryptSignOnCookie(cookie.Value, state)
	if err != nil || sso.State(c.Secret) != state {
		return signOnCookie{}
	}
	s.clearCookie(v, cookie.Name)
	return c
}

func decryptSignOnCookie(value, state string) (c signOnCookie, err error) {
	sealed, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil {
		return c, err
	}
	aead, err := signOnCipher(state)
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
