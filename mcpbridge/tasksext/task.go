package tasksext

import (
	"cmp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Status is where a [Task] stands.
type Status string

// The statuses. The last three are final.
const (
	Working       Status = "working"
	InputRequired Status = "input_required"
	// Completed is also for a tool's result with IsError. Failed is only for a JSON-RPC error.
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Task is the state of one call that was answered with a task.
type Task struct {
	// ID must be too random to guess.
	ID                   string
	Status               Status
	StatusMessage        string
	CreatedAt, UpdatedAt time.Time
	// TTL counts from CreatedAt. Zero is for ever.
	TTL time.Duration
	// PollInterval is left out if it is zero.
	PollInterval time.Duration

	// InputRequests is sent with [InputRequired], Result with [Completed] and Error with [Failed].
	InputRequests mcp.InputRequestMap
	Result        *mcp.CallToolResult
	Error         *jsonrpc.Error
}

type summary struct {
	ID             string `json:"taskId"`
	Status         Status `json:"status"`
	StatusMessage  string `json:"statusMessage,omitempty"`
	CreatedAt      string `json:"createdAt"`
	UpdatedAt      string `json:"lastUpdatedAt"`
	TTLMs          *int64 `json:"ttlMs"`
	PollIntervalMs int64  `json:"pollIntervalMs,omitempty"`
}

type wireTask struct {
	summary
	InputRequests mcp.InputRequestMap `json:"inputRequests,omitempty"`
	Result        *toolResult         `json:"result,omitempty"`
	Error         *jsonrpc.Error      `json:"error,omitempty"`
}

// plainResult is a tool's result without the SDK's MarshalJSON, which sets resultType only on results that the SDK sends itself.
type plainResult mcp.CallToolResult

type toolResult struct {
	plainResult
	ResultType string `json:"resultType"`
}

const (
	complete  = "complete"
	timestamp = "2006-01-02T15:04:05.000Z"
)

func (t Task) summary() summary {
	s := summary{
		ID: t.ID, Status: t.Status, StatusMessage: t.StatusMessage, PollIntervalMs: t.PollInterval.Milliseconds(),
		CreatedAt: t.CreatedAt.UTC().Format(timestamp), UpdatedAt: t.UpdatedAt.UTC().Format(timestamp),
	}
	if t.TTL != 0 {
		s.TTLMs = new(t.TTL.Milliseconds())
	}
	return s
}

func (t Task) wire() wireTask {
	w := wireTask{summary: t.summary()}
	switch t.Status {
	case InputRequired:
		w.InputRequests = t.InputRequests
	case Completed:
		w.Result = &toolResult{plainResult(*cmp.Or(t.Result, new(mcp.CallToolResult))), complete}
		if w.Result.Content == nil {
			w.Result.Content = []mcp.Content{}
		}
	case Failed:
		w.Error = t.Error
	}
	return w
}
