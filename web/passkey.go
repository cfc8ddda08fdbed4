package web

import (
	"errors"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
	"docket/web/internal/views/frame"
)

func (s *site) ownPasskeys(v visit) (section accountview.Passkeys, err error) {
	section.Site = s.passkeys
	if err := s.checkPasskeyOrigin(v.Request()); err != nil {
		section.Unusable = err.Error()
	}
	section.List, err = s.board.Accounts.Passkeys(v.ctx, v.me)
	if err != nil {
		return section, err
	}
	section.Proof, err = s.board.Accounts.PasskeyProof(v.ctx, v.me, s.passkeys)
	return section, err
}

// startAddingPasskey has the person show who they are. The page that follows has the browser make the passkey.
func (s *site) startAddingPasskey(v visit) error {
	if err := s.checkPasskeyOrigin(v.Request()); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	proof, err := s.board.Accounts.PasskeyProof(v.ctx, v.me, s.passkeys)
	if err != nil {
		return err
	}
	n := account.NewPasskey{Name: v.form.Get("passkey_name"), Site: s.passkeys, Password: v.form.Get("current"), Address: v.RealIP()}
	if proof != account.ProofByProvider || s.sso == nil {
		options, err := s.board.Accounts.StartAddingPasskey(v.ctx, v.me, n)
		return s.showMakePasskey(v, options, err)
	}
	err = s.redirectToProvider(v, "", func() (account.SignOnAttempt, error) { return s.board.Accounts.StartSignOnForPasskey(v.ctx, v.me, n) })
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return nil
}

// resumeAddingPasskey goes on when the browser is back from the provider.
func (s *site) resumeAddingPasskey(v visit, attempt account.SignOnAttempt) (err error) {
	v.me, err = s.signedInPerson(v)
	if errors.Is(err, board.ErrCredential) {
		return v.goTo("/login?next=/account")
	} else if err != nil {
		return err
	}
	identity, err := s.sso.Identify(v.ctx, attempt, v.QueryParams())
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	options, err := s.board.Accounts.StartAddingPasskeyAs(v.ctx, v.me, s.passkeys, attempt, identity)
	return s.showMakePasskey(v, options, err)
}

// showMakePasskey shows the account's page, with the error or with the dialog in which the browser makes a passkey.
func (s *site) showMakePasskey(v visit, options account.PasskeyOptions, err error) error {
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	v.draft.Values = v.form // so that cancelling keeps the name
	v.ctx = frame.WithPasskeyPrompt(v.ctx, frame.PasskeyPrompt{Kind: frame.MakePasskey, Options: options, Action: "/account/passkeys/add"})
	return s.showOwnAccount(v)
}

func (s *site) addPasskey(v visit) error {
	if err := s.board.Accounts.AddPasskey(v.ctx, v.me, v.form.Get(views.PasskeyField)); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.PasskeyAdded.At("/account"))
}

func (s *site) showRenamePasskey(v visit) error {
	passkey, err := s.board.Accounts.Passkey(v.ctx, v.me, v.QueryParam("id"))
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.RenamePasskey{Passkey: passkey, Draft: v.draft})
}

func (s *site) renamePasskey(v visit) error {
	if err := s.board.Accounts.RenamePasskey(v.ctx, v.me, v.QueryParam("id"), v.form.Get("passkey_name")); err != nil {
		return s.showRenamePasskey(v.refused(err))
	}
	return v.goTo(views.PasskeyRenamed.At("/account"))
}

func (s *site) showRemovePasskey(v visit) error {
	passkey, err := s.board.Accounts.Passkey(v.ctx, v.me, v.QueryParam("id"))
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.AskToRemovePasskey(passkey))
}

func (s *site) removePasskey(v visit) error {
	if err := s.board.Accounts.RemovePasskey(v.ctx, v.me, v.QueryParam("id")); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.PasskeyRemoved.At("/account"))
}

func (s *site) removePasskeysOf(v visit) error {
	return s.backToManage(v, views.PasskeysRemoved, s.board.Accounts.RemovePasskeysOf(v.ctx, v.me, v.FormValue("email")))
}

// signInWithPasskey is posted twice: first for a challenge, and then with the passkey's assertion.
func (s *site) signInWithPasskey(v visit) error {
	assertion := v.form.Get(views.PasskeyField)
	if assertion == "" {
		return s.showSignIn(s.withPasskeyPrompt(v, frame.PasskeyPrompt{Kind: frame.SignInWithPasskey}, func() (account.PasskeyOptions, error) {
			return s.board.Accounts.StartPasskeySignIn(v.ctx, s.passkeys, v.RealIP())
		}))
	}
	session, err := s.board.Accounts.SignInWithPasskey(v.ctx, account.PasskeyCredentials{
		Assertion: assertion, Address: v.RealIP(), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showSignIn(v.refused(err))
	}
	return s.startSession(v, session, localPath(v.FormValue("next"), "/"))
}
