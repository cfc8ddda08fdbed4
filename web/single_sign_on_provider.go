package web

import (
	"context"
	"errors"
	"strings"

	"docket/board/account"
	"docket/web/internal/sso"
)

// Provider says how the OpenID Connect provider knows this server. Its issuer is the board's.
type Provider struct {
	ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Name is what pages call the provider. The default is "single sign-on".
	Name string
}

// CheckIssuer checks what it can of --oidc-issuer without asking the provider.
func CheckIssuer(issuer string) error {
	switch {
	case !sso.Secure(issuer) || strings.ContainsAny(issuer, "?#"):
		return errors.New("--oidc-issuer must start with https:// and have no query, like https://accounts.google.com")
	case strings.Contains(issuer, "/.well-known/"):
		return errors.New("--oidc-issuer must end before /.well-known/")
	}
	return nil
}

// CheckProvider logs a wrong set-up of single sign-on before anybody tries to sign in.
func (h *Handler) CheckProvider(ctx context.Context) {
	s := h.site
	if s.sso == nil {
		return
	}
	s.log.Info("single sign-on is on; the provider needs this redirect address", "redirect", s.sso.RedirectURL())
	if err := s.sso.Check(ctx); err != nil && ctx.Err() == nil {
		s.log.Warn("single sign-on does not work yet; each sign-in will try again", "error", errors.Unwrap(err))
	}
}

// logUnverified tells the operator what to set at the provider, if a sign-in was refused because its email address is not verified.
func (s *site) logUnverified(refusal error) {
	if errors.Is(refusal, account.ErrUnverified) {
		s.log.Warn("a sign-in was refused because the provider has not verified the person's email address", "advice", s.sso.VerificationAdvice())
	}
}
