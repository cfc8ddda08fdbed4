package settingsview

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"docket/board/notify"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// ChannelsPath is the address of a project's channels, or without a project of the person's own.
func ChannelsPath(project string) string {
	return views.If(project == "", views.OwnChannelsPath, NotificationsSection.Path(project))
}

// ChannelAnchor is the address of one channel's row on the page that lists it.
func ChannelAnchor(project, id string) string {
	return ChannelsPath(project) + "#channel-" + url.PathEscape(id)
}

func channelAction(c notify.Channel, action string) string {
	return views.WithQuery(ChannelsPath(c.Project)+action, "channel", c.ID)
}

// Channels is what a person's page of notifications and a project's have in common.
type Channels struct {
	// Project is empty for a person's own.
	Project string
	List    []notify.Channel
	// Site is the address that links start with.
	Site  string
	Flash views.Flash
	Draft views.Draft
}

// draftOf is the draft for the form that adds this kind of channel. It is empty unless that form was the one refused.
func (p Channels) draftOf(kind notify.ChannelKind) views.Draft {
	return views.If(p.Draft.Values.Get("kind") == string(kind), p.Draft, views.Draft{})
}

// pageDraft is the draft for the top of the page. It is empty if the form for one of these kinds shows the refusal itself.
func (p Channels) pageDraft(kinds ...notify.ChannelKind) views.Draft {
	for _, kind := range kinds {
		if p.draftOf(kind).Refusal != nil {
			return views.Draft{}
		}
	}
	return p.Draft
}

// isLocal reports whether the site's links work only on the machine that serves it.
func (p Channels) isLocal() bool {
	u, err := url.Parse(p.Site)
	if err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), ".localhost")
}

var channelWords = map[notify.ChannelKind]string{
	notify.EmailChannel: "Email", notify.NtfyChannel: "ntfy", notify.SlackChannel: "Slack", notify.WebhookChannel: "Webhook",
}

var reasonWords = map[notify.Reason]string{
	notify.ReasonAsked: "Question", notify.ReasonReminder: "Reminder", notify.ReasonEscalated: "Unanswered question",
	notify.ReasonAssigned: "Assignment", notify.ReasonMentioned: "Mention", notify.ReasonFailed: "Failed task",
	notify.ReasonStuck: "Stuck task", notify.ReasonEvent: "Event", notify.ReasonTest: "Test", notify.ReasonConfirm: "Confirmation link",
	notify.ReasonCommented: "Comment", notify.ReasonEnded: "Ended task",
	notify.ReasonTokenReused: "Reused token", notify.ReasonDisconnected: "Lost connection",
}

// channelButtons holds the main button of a channel in each state, and what the channel says of that state.
var channelButtons = map[notify.ChannelState]struct{ path, label, joiner, state, advice string }{
	notify.ChannelActive:      {path: "/test", label: "Send test", joiner: " to "},
	notify.ChannelUnconfirmed: {"/resend", "Send link again", " to ", "Not confirmed.", "It gets no notifications until you open the link that was mailed to it."},
	notify.ChannelOff:         {"/switch-on", "Switch on", " ", "Switched off.", "The receiver answered 410 Gone, so nothing is sent to it or kept for it."},
}

func deliveryWords(s notify.Sending) string {
	return views.If(s.Notices > 1, views.Plural(s.Notices, "notification"), reasonWords[s.Reason]) + views.If(s.Error == "", " delivered", " not delivered")
}

func channelTitle(c notify.Channel) string { return cmp.Or(c.Device.Name, channelWords[c.Kind]) }

func channelName(c notify.Channel) string { return channelTitle(c) + " " + c.Address }

// AskToRemoveChannel comes before a channel goes, since its address cannot be read back to add it again.
func AskToRemoveChannel(c notify.Channel) frame.Confirmation {
	effect := "Nothing more is sent to " + cmp.Or(c.Device.Name, c.Address) + "."
	if c.Waiting > 0 {
		effect += " That includes " + views.Plural(c.Waiting, "notification") + " still waiting."
	}
	if c.Kind == notify.WebhookChannel {
		effect += " If you add it again, it gets a new secret."
	}
	return frame.Confirmation{
		Title: "Remove this channel?", Effect: effect,
		Button: "Remove channel", Action: channelAction(c, "/remove"), Back: ChannelsPath(c.Project),
	}
}
