package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// withConfirmation adds a dialog to the page of any form that the board refused for want of a passkey. The dialog sends the same
// fields again with the passkey's assertion, which [withForm] puts on the actor. So a handler need know nothing of passkeys, and
// the page beneath the dialog keeps what was typed.
func (s *site) withConfirmation(v visit) visit {
	refusal := v.draft.Refusal
	if refusal == nil || refusal.Unconfirmed == nil {
		return v
	}
	prompt := frame.PasskeyPrompt{Act: refusal.Unconfirmed.Act, Problem: refusal.Unconfirmed.Rejection}
	return s.withPasskeyPrompt(v, prompt, func() (account.PasskeyOptions, error) {
		return s.board.Accounts.StartConfirming(v.ctx, v.me, s.passkeys, *refusal.Unconfirmed)
	})
}

// withPasskeyPrompt completes a prompt that repeats the request with an assertion, and puts it on the page that is sent next.
// If no passkey could work, the prompt says what to do instead.
func (s *site) withPasskeyPrompt(v visit, prompt frame.PasskeyPrompt, start func() (account.PasskeyOptions, error)) visit {
	r := v.Request()
	err := s.checkPasskeyOrigin(r)
	if err == nil {
		prompt.Options, err = start()
	} else if s.passkeys != "" {
		prompt.Remedy = frame.Remedy{Label: "Open " + s.passkeys.Host(), Address: string(s.passkeys) + referringPath(r)}
	}
	if errors.Is(err, account.ErrNoPasskey) {
		prompt.Remedy = frame.Remedy{Label: "Add a passkey", Address: views.PasskeysPath}
	}
	if err != nil {
		s.logServerError(v, err)
		prompt.Problem = board.ErrorOf(err).Message
	}
	prompt.Action = localPath(r.URL.RequestURI(), "/")
	if prompt.Options != "" && !isScripted(v) { // a script repeats its own request
		prompt.Fields = withoutProofs(r.PostForm)
	}
	v.ctx = frame.WithPasskeyPrompt(v.ctx, prompt)
	return v
}

// withoutProofs copies a form's fields, but for those that show who sends it. They may differ between two tries of one form.
func withoutProofs(form url.Values) url.Values {
	fields := maps.Clone(form)
	for _, name := range []string{proofField, views.PasswordField, views.PasskeyField} {
		fields.Del(name)
	}
	return fields
}

// checkPasskeyOrigin refuses a browser that is at an address where this server's passkeys do not work.
func (s *site) checkPasskeyOrigin(r *http.Request) error {
	if s.passkeys == "" {
		return account.ErrNoPasskeySite
	}
	// Only a post has an Origin header. Host can stand in for it on this computer, where no proxy changes that.
	origin := r.Header.Get("Origin")
	elsewhere := origin != "" && origin != string(s.passkeys)
	if origin == "" && s.passkeys.Host() == "localhost" {
		elsewhere = (&url.URL{Host: r.Host}).Hostname() != "localhost"
	}
	if elsewhere {
		return &board.Error{Code: board.Forbidden, Message: "Passkeys work only at " + string(s.passkeys) + ". Open Docket there, where you may have to sign in again."}
	}
	return nil
}

// referringPath is the path of the page that a form was sent from.
func referringPath(r *http.Request) string {
	from, err := url.Parse(r.Referer())
	if err != nil {
		return "/"
	}
	return localPath(from.RequestURI(), "/")
}
