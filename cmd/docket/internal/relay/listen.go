package relay

import (
	"encoding/json"
	"fmt"
	"slices"

	"docket/cmd/docket/internal/client"
)

// listen is the state of a subscriptions/listen request. The relay opens a new stream
// after each server restart, and the client sees them as one.
type listen struct {
	// accepted is what the server last agreed to report on. It is nil until the first acknowledgement.
	accepted client.Object
	ended    []string
}

func (l *listen) hasSubjects() bool { return len(l.accepted) > 0 }

func (l *listen) listed(name string) []string { return client.Field[[]string](l.accepted, name) }

// acknowledge takes the server's acknowledgement, and returns what to tell the client. The first is passed on.
// After a restart, each subscribed resource is reported as updated instead, since it may have changed. Handles
// need no such notice, since the server starts with the state of each.
func (l *listen) acknowledge(m client.Message) (news []client.Message, err error) {
	before := *l
	if l.accepted = m.Params.At("notifications"); before.accepted == nil {
		return []client.Message{m}, nil
	}
	for _, uri := range before.listed("resourceSubscriptions") {
		news = append(news, client.Message{Method: client.ResourceUpdated, Params: client.Object{"_meta": m.Params["_meta"], "uri": client.JSON(uri)}})
	}
	kept := l.listed("taskIds")
	for _, id := range before.listed("taskIds") {
		if !slices.Contains(kept, id) && !slices.Contains(l.ended, id) {
			// Nothing else would tell the client to stop waiting for it.
			return news, fmt.Errorf("not_found: the handle %s expired or went out of reach while the server was away", id)
		}
	}
	return news, nil
}

func (l *listen) trackEnded(m client.Message) {
	if id := m.Params.Text("taskId"); client.Field[client.HandleStatus](m.Params, "status").Ended() && !slices.Contains(l.ended, id) {
		l.ended = append(l.ended, id)
	}
}

// listenEndResponse is the response that ends a listen gracefully.
func listenEndResponse(id json.RawMessage) client.Message {
	return client.Message{ID: id, Result: client.Object{
		"resultType": client.JSON("complete"), "_meta": client.JSON(client.Object{"io.modelcontextprotocol/subscriptionId": id}),
	}}
}
