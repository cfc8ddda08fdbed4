package boardtest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/google/go-github/v93/github"
)

// ExampleRepository is the repository of most of GitHub's example payloads.
const ExampleRepository = "Codertocat/Hello-World"

var githubExamples = sync.OnceValues(func() (map[string][]json.RawMessage, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	content, err := os.ReadFile(filepath.Join(thisFile, "../../../node_modules/@octokit/webhooks-examples/api.github.com/index.json"))
	if err != nil {
		return nil, err
	}
	var events []struct {
		Name     string            `json:"name"`
		Examples []json.RawMessage `json:"examples"`
	}
	err = json.Unmarshal(content, &events)
	examples := map[string][]json.RawMessage{}
	for _, e := range events {
		examples[e.Name] = e.Examples
	}
	return examples, err
})

// GitHubExamples returns GitHub's published webhook payloads, by event. Without them the test is skipped, or in CI fails.
func GitHubExamples(t testing.TB) map[string][]json.RawMessage {
	t.Helper()
	examples, err := githubExamples()
	if err != nil {
		const reason = "this test needs GitHub's example payloads: run `npm ci` in the project's folder"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason, err)
		}
		t.Skip(reason)
	}
	return examples
}

// GitHubExample returns the first example of an event, for a test to change.
func GitHubExample[Event any](t testing.TB, event string) *Event {
	t.Helper()
	e := new(Event)
	if err := json.Unmarshal(GitHubExamples(t)[event][0], e); err != nil {
		t.Fatal(err)
	}
	return e
}

// PullRequestOpened returns the example in which the repository's owner opens pull request 2, with this title and body.
func PullRequestOpened(t testing.TB, title, body string) *github.PullRequestEvent {
	t.Helper()
	e := GitHubExample[github.PullRequestEvent](t, "pull_request")
	e.PullRequest.Title, e.PullRequest.Body = &title, &body
	return e
}

// GitHubSignature returns the X-Hub-Signature-256 header for a body.
func GitHubSignature(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}
