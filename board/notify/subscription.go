package notify

import (
	"crypto/ecdh"
	"encoding/base64"
	"net/url"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

const (
	maxEndpoint    = 2048 // bytes; PostgreSQL cannot index much more
	authSecretSize = 16   // bytes, by RFC 8291
)

// Subscription is what a browser's Push API gives: where to send its pushes, and how to encrypt them. It is a secret.
type Subscription struct {
	Endpoint string
	// Key is the browser's public key, which the Push API calls p256dh. It and Auth are in base64url, without padding.
	Key, Auth string
}

// check validates the subscription's form. Whether the host may be reached is checked at each sending.
func (s Subscription) check() error {
	if err := refusal.CheckSize("push address", s.Endpoint, maxEndpoint); err != nil {
		return err
	}
	u, err := url.Parse(s.Endpoint)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil {
		return refusal.Invalid.Errorf("The browser gave a push address that is not a web address.")
	}
	key, err := base64.RawURLEncoding.DecodeString(s.Key)
	if err == nil {
		_, err = ecdh.P256().NewPublicKey(key)
	}
	if err != nil || base64.RawURLEncoding.EncodeToString(key) != s.Key {
		return refusal.Invalid.Errorf("The browser gave a push key that is not a P-256 public key.")
	}
	auth, err := base64.RawURLEncoding.DecodeString(s.Auth)
	if err != nil || len(auth) != authSecretSize || base64.RawURLEncoding.EncodeToString(auth) != s.Auth {
		return refusal.Invalid.Errorf("The browser gave a push secret that is not %d bytes long.", authSecretSize)
	}
	return nil
}

// fingerprint must agree with the one in the pages' push.js.
func (s Subscription) fingerprint() string {
	return textutil.Hash(s.Endpoint + " " + s.Key + " " + s.Auth)
}

func (c channel) subscription() Subscription {
	return Subscription{Endpoint: c.address, Key: c.deviceKey, Auth: c.secret}
}
