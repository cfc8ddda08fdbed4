package web_test

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/web"
)

func TestAnAddressIsVerifiedByOneAndNotByZero(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	ana := claims{"sub": "1", "email": c.ana.Email}
	for _, claim := range []string{"xms_edov", "email_verified"} {
		for _, no := range []claims{{claim: "0"}, {claim: 0}, {claim: "10"}} {
			c.signOn(ana.and(claim, no[claim])).keepsOut(http.StatusForbidden, "has not verified")
		}
		for _, yes := range []claims{{claim: "1"}, {claim: 1}} {
			c.signOn(ana.and(claim, yes[claim])).signsIn(c.ana.Email)
			check(c.Accounts.UnlinkIdentity(t.Context(), board.Operator(), c.ana.Email))
		}
	}
}

func TestTheLogSaysWhatToSetWhenAnAddressIsNotVerified(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	signOn := c.adjust
	c.serveWith(func(o *web.Options) {
		signOn(o)
		o.Logger = slog.New(slog.NewTextHandler(log, nil))
	})
	c.signOn(verified("1", c.ana.Email).and("email_verified", false)).keepsOut(http.StatusForbidden, "has not verified")
	if said := string(must(os.ReadFile(log.Name()))); !strings.Contains(said, "Authentik") || !strings.Contains(said, "scope mapping") {
		t.Errorf("the log says %q", said)
	}
}
