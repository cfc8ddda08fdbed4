package sso

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"docket/board/account"
)

const google = "https://accounts.google.com"

// VerificationAdvice says what makes this provider report an address as verified.
func (p *Provider) VerificationAdvice() string {
	switch {
	case p.issuer == google:
		return "Only Google Workspace and gmail.com addresses count as verified. Send this person an invitation."
	case strings.HasPrefix(p.issuer, "https://login.microsoftonline."):
		return "In the app registration's Token configuration, add the optional claims email and xms_edov to the ID token."
	}
	return "The provider must send email_verified: true. Authentik sends false by default: if its users cannot choose their own addresses, " +
		"replace the provider's email scope mapping with one that returns email_verified as True."
}

// claims are those of an ID token or of userinfo.
type claims struct {
	Subject string `json:"sub"`
	Party   string `json:"azp"`
	Email   string `json:"email"`
	// Verified is nil if the provider does not say.
	Verified   *looseBool `json:"email_verified"`
	Name       string     `json:"name"`
	GivenName  string     `json:"given_name"`
	FamilyName string     `json:"family_name"`
	Username   string     `json:"preferred_username"`
	// AuthTime is when the person last signed in at the provider, in Unix seconds. It may be missing.
	AuthTime json.Number `json:"auth_time"`
	// HostedDomain is set by Google for an account that an organisation manages.
	HostedDomain string `json:"hd"`
	// OwnerVerified is what Microsoft Entra ID sends in place of email_verified.
	OwnerVerified *looseBool `json:"xms_edov"`
}

// looseBool is a boolean that some providers send as a string, or as 1 and 0.
type looseBool bool

func (b *looseBool) UnmarshalJSON(text []byte) error {
	word := strings.ToLower(strings.Trim(string(text), `"`))
	*b = word == "true" || word == "1"
	return nil
}

func (c *claims) incomplete() bool { return c.Email == "" || c.Verified == nil || c.Name == "" }

// fillFrom adds what userinfo says to an ID token's claims. It never takes one address's verification for another's.
func (c *claims) fillFrom(more claims) {
	if c.Email == "" || c.Verified == nil && c.Email == more.Email {
		c.Email, c.Verified = more.Email, more.Verified
	}
	c.Name, c.Username = cmp.Or(c.Name, more.Name), cmp.Or(c.Username, more.Username)
	c.GivenName, c.FamilyName = cmp.Or(c.GivenName, more.GivenName), cmp.Or(c.FamilyName, more.FamilyName)
}

func (c *claims) identity(issuer string) account.Identity {
	verified := c.Verified != nil && bool(*c.Verified)
	// Anybody can make a private Google account with a work address, and it stays verified after they have left.
	if issuer == google && c.HostedDomain == "" && !strings.HasSuffix(strings.ToLower(c.Email), "@gmail.com") {
		verified = false
	}
	var signedInAt time.Time
	if seconds, err := c.AuthTime.Float64(); err == nil && seconds > 0 {
		signedInAt = time.Unix(int64(seconds), 0)
	}
	return account.Identity{
		SignedInAt: signedInAt,
		Subject:    c.Subject, Email: c.Email, EmailVerified: verified, Names: []string{c.Name, c.GivenName + " " + c.FamilyName, c.Username},
	}
}
