package a2aclient

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/google/uuid"
)

const checkpointPrefix = "a2a:"

// Session is what a later run needs to go on with a remote task. A run keeps Task as its session, and the rest as its checkpoint.
type Session struct {
	// Agent is an [Agent.ID], and Attempt the task's attempt on the board.
	Agent   string
	Attempt int
	// Context is the contextId, from which the ids of all messages follow.
	Context string
	// Sent says how the task was sent, for as long as no reply has named the remote task.
	Sent sending
	// Task is empty until the agent has named its task.
	Task a2a.TaskID
	// Question is the latest question that people were asked. Asked identifies what the agent asked, for as long as it waits for that.
	Question, Asked string
}

type sending string

const (
	unsent         sending = ""
	withContext    sending = "context"
	withoutContext sending = "plain"
)

// NewSession starts a session for a task. A round is what a declined review begins.
func (a *Agent) NewSession(task string, attempt int, round string) Session {
	return Session{Agent: a.ID(), Attempt: attempt, Context: derivedID(a.ID(), task, strconv.Itoa(attempt), round)}
}

// Checkpoint encodes all but the remote task's id.
func (s Session) Checkpoint() string {
	rest := url.Values{"agent": {s.Agent}, "attempt": {strconv.Itoa(s.Attempt)}, "context": {s.Context}}
	if s.Sent != unsent {
		rest.Set("sent", string(s.Sent))
	}
	if s.Question != "" {
		rest.Set("question", s.Question)
		rest.Set("asked", s.Asked)
	}
	return checkpointPrefix + rest.Encode()
}

// ParseSession reads a run's session and checkpoint, and reports whether they are of A2A.
func ParseSession(task, checkpoint string) (Session, bool) {
	query, ours := strings.CutPrefix(checkpoint, checkpointPrefix)
	rest, badQuery := url.ParseQuery(query)
	attempt, badAttempt := strconv.Atoi(rest.Get("attempt"))
	if !ours || badQuery != nil || badAttempt != nil {
		return Session{}, false
	}
	return Session{rest.Get("agent"), attempt, rest.Get("context"), sending(rest.Get("sent")), a2a.TaskID(task), rest.Get("question"), rest.Get("asked")}, true
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// derivedID gives the same id for the same parts. It is a UUID, since some agents take nothing else.
func derivedID(parts ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(strings.Join(parts, "\x00"))).String()
}
