package web

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"docket/board"
	"docket/board/githubhook"
	"docket/board/inflight"
	"docket/board/wire"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

// withGitHubHook serves GitHub's webhook outside the pages' middleware, which would take a form-encoded delivery for a page's form.
func (s *site) withGitHubHook(pages http.Handler) http.Handler {
	hook := http.NewServeMux()
	hook.HandleFunc("POST "+settingsview.GitHubHookPath+"{project}", s.receiveDelivery)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, settingsview.GitHubHookPath) {
			hook.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	})
}

// receiveDelivery answers in plain text, which GitHub shows in the webhook's list of recent deliveries.
func (s *site) receiveDelivery(w http.ResponseWriter, r *http.Request) {
	result, err := s.deliver(w, r)
	if err != nil {
		e := board.ErrorOf(err)
		if e.Code == board.Unavailable && r.Context().Err() == nil {
			s.log.Error("could not take a delivery from GitHub", "error", cmp.Or(e.Unwrap(), err))
		}
		http.Error(w, e.Message, wire.Status(e.Code))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, result+"\n")
}

func (s *site) deliver(w http.ResponseWriter, r *http.Request) (string, error) {
	body, err := readDelivery(w, r)
	if err != nil {
		inflight.Discard(r, 5*githubhook.MaxBody) // GitHub sends 25 MB at most
		return "", err
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return s.board.GitHub.Deliver(r.Context(), githubhook.Delivery{
		Project: r.PathValue("project"), Event: github.WebHookType(r), Signature: r.Header.Get(github.SHA256SignatureHeader),
		MediaType: mediaType, Body: body,
	})
}

func readDelivery(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	huge := board.TooLarge.Errorf("A delivery is at most %d MiB, so nothing was changed.", githubhook.MaxBody>>20)
	if r.ContentLength > githubhook.MaxBody {
		return nil, huge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, githubhook.MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, huge
	} else if err != nil {
		return nil, inflight.Refusal(err, board.Invalid.Errorf("The delivery was cut short, so nothing was changed. Redeliver it."))
	}
	return body, nil
}

func (s *site) showGitHubSettings(v visit) error {
	hook, err := s.board.GitHub.Settings(v.ctx, v.me, v.Param("project"))
	if err != nil {
		return err
	}
	return s.show(v, hook.Project, settingsview.GitHub{Hook: hook, Site: s.publicURL, Flash: v.flash(), Draft: v.draft})
}

func (s *site) setRepository(v visit) error {
	hook, err := s.board.GitHub.SetRepository(v.ctx, v.me, v.Param("project"), v.form.Get("repository"))
	switch {
	case err != nil:
		return s.showGitHubSettings(v.refused(err))
	case hook.Secret == "":
		return v.goToSettings(settingsview.GitHubSection, views.SettingsSaved)
	}
	return s.show(v, hook.Project, settingsview.GitHubSecret{Hook: hook, Site: s.publicURL})
}

func (s *site) showReplaceSecret(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.AskToReplaceSecret(project.Key))
}

func (s *site) replaceSecret(v visit) error {
	hook, err := s.board.GitHub.ReplaceSecret(v.ctx, v.me, v.Param("project"))
	if err != nil {
		return s.showGitHubSettings(v.refused(err))
	}
	return s.show(v, hook.Project, settingsview.GitHubSecret{Hook: hook, Site: s.publicURL})
}

func (s *site) showDisconnectGitHub(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.AskToDisconnectGitHub(project.Key))
}

func (s *site) disconnectGitHub(v visit) error {
	if err := s.board.GitHub.Disconnect(v.ctx, v.me, v.Param("project")); err != nil {
		return s.showGitHubSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.GitHubSection, views.GitHubRemoved)
}
