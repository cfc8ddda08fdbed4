package boardtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"docket/board/notify"
)

// Phone is a push service on loopback, and the browser behind it. A push that is not signed or cannot be decrypted fails the test.
type Phone struct {
	notify.Subscription
	// Pushes has each push that arrived, whatever the answer to it was.
	Pushes chan Push
	// Status is the service's answer, which starts as 201.
	Status atomic.Int32

	origin string
	key    *ecdh.PrivateKey
	auth   []byte
}

// Push is a request that a [Phone] has verified and decrypted.
type Push struct {
	Header http.Header
	// Size is that of the encrypted body.
	Size int
	// ServerKey signed the request, and Contact is the subject of what it signed.
	ServerKey, Contact string
	Payload            []byte
	Shown              struct{ Title, Body, Path, Tag string }
}

// NewPhone starts a push service with one subscription.
func NewPhone(t testing.TB) *Phone {
	t.Helper()
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	p := &Phone{Pushes: make(chan Push, 100), key: key, auth: []byte(rand.Text()[:16])}
	p.Status.Store(http.StatusCreated)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		push, err := p.read(r)
		if err != nil {
			t.Errorf("a bad push: %v", err)
		}
		status := int(p.Status.Load())
		p.Pushes <- push
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, r.URL.Path, status) // as some error pages do
	}))
	p.origin = "http://" + server.Listener.Addr().String()
	encode := base64.RawURLEncoding.EncodeToString
	p.Subscription = notify.Subscription{Endpoint: p.origin + "/push/" + rand.Text(), Key: encode(key.PublicKey().Bytes()), Auth: encode(p.auth)}
	server.Start()
	t.Cleanup(server.Close)
	return p
}

func (p *Phone) read(r *http.Request) (push Push, err error) {
	push.Header = r.Header
	if r.Method != http.MethodPost || p.origin+r.URL.Path != p.Endpoint || r.Header.Get("Content-Encoding") != "aes128gcm" {
		return push, fmt.Errorf("%s %s with the headers %v", r.Method, r.URL, r.Header)
	}
	push.ServerKey, push.Contact, err = verifyVAPID(r.Header.Get("Authorization"), p.origin)
	if err != nil {
		return push, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return push, err
	}
	push.Size = len(body)
	push.Payload, err = DecryptPush(body, p.key, p.auth)
	if err != nil {
		return push, err
	}
	return push, json.Unmarshal(push.Payload, &push.Shown)
}

// verifyVAPID checks an Authorization header as RFC 8292 says.
func verifyVAPID(header, origin string) (key, subject string, err error) {
	parameters, isVAPID := strings.CutPrefix(header, "vapid t=")
	token, key, hasKey := strings.Cut(parameters, ", k=")
	point, err := base64.RawURLEncoding.DecodeString(key)
	if !isVAPID || !hasKey || err != nil {
		return "", "", fmt.Errorf("the authorization is %q", header)
	}
	var claims jwt.RegisteredClaims
	_, err = jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point) },
		jwt.WithValidMethods([]string{"ES256"}), jwt.WithAudience(origin), jwt.WithExpirationRequired())
	if err == nil && time.Until(claims.ExpiresAt.Time) > 24*time.Hour {
		err = errors.New("the token lasts over 24 hours")
	}
	return key, claims.Subject, err
}

// DecryptPush is a browser's side of RFC 8291. It shares no code with the sender's library.
func DecryptPush(body []byte, own *ecdh.PrivateKey, auth []byte) ([]byte, error) {
	// The header of RFC 8188 has a salt, the record's size, and a key id, which here is the sender's public key.
	const headerSize = 16 + 4 + 1 + 65
	if len(body) < headerSize || body[20] != 65 {
		return nil, errors.New("the header holds no public key")
	}
	salt, senderKey, record := body[:16], body[21:headerSize], body[headerSize:]
	if len(record) >= int(binary.BigEndian.Uint32(body[16:])) {
		return nil, errors.New("there is more than one record")
	}
	sender, err := ecdh.P256().NewPublicKey(senderKey)
	if err != nil {
		return nil, err
	}
	shared, err := own.ECDH(sender)
	if err != nil {
		return nil, err
	}
	material, err := hkdf.Key(sha256.New, shared, auth, "WebPush: info\x00"+string(own.PublicKey().Bytes())+string(senderKey), 32)
	if err != nil {
		return nil, err
	}
	padded, err := openRecord(record, material, salt)
	if err != nil {
		return nil, err
	}
	text, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if !last {
		return nil, errors.New("the record is not marked as the last")
	}
	return text, nil
}

func openRecord(record, material, salt []byte) ([]byte, error) {
	key, err := hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	if err != nil {
		return nil, err
	}
	nonce, err := hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	return gcm.Open(nil, nonce, record, nil)
}
