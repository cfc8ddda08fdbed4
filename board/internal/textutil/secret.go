package textutil

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// NewID returns 128 random bits in hexadecimal.
func NewID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// Hash returns the SHA-256 of a random secret in hexadecimal, which is the form that is stored. Such secrets are too long to
// guess, so a fast hash is enough.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
