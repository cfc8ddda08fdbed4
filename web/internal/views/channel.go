package views

import (
	"net/netip"
	"net/url"
	"strings"

	"docket/board"
)

// ChannelsPath is the address of a project's channels, or without a project of the person's own.
func ChannelsPath(project string) string {
	return pick(project == "", "/account/notifications", NotificationsSection.Path(project))
}

// ChannelPlace is the address of one channel among them.
func ChannelPlace(project, id string) string {
	return ChannelsPath(project) + "#channel-" + url.PathEscape(id)
}

func channelAction(c notify.Channel, action string) string {
	return withQuery(ChannelsPath(c.Project)+action, "channel", c.ID)
}

// Channels is what a person's page of notifications and a project's have in common.
type Channels struct {
	// Project is empty for a person's own.
	Project string
	List    []notify.Channel
	// Site is the address that links start with.
	Site  string
	News  News
	Draft Draft
}

// draftOf is fresh unless the form that adds this kind is the one that was refused.
func (p Channels) draftOf(kind notify.ChannelKind) Draft {
	return pick(p.Draft.Values.Get("kind") == string(kind), p.Draft, Draft{})
}

// draftBeside holds a refusal that none of the forms for these kinds shows.
func (p Channels) draftBeside(kinds ...board.ChannelKind) Draft {
	for _, kind := range kinds {
		if p.draftOf(kind).Refusal != nil {
			return Draft{}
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
	notify.ReasonEvent: "Event", notify.ReasonTest: "Test", notify.ReasonConfirm: "Confirmation link",
	notify.ReasonTokenReused: "Reused token", notify.ReasonDisconnected: "Lost connection",
}

// channelButtons holds the main button of a channel in each state, and what the channel says of that state.
var channelButtons = map[notify.ChannelState]struct{ path, label, joiner, state, advice string }{
	notify.ChannelActive:      {path: "/test", label: "Send test", joiner: " to "},
	notify.ChannelUnconfirmed: {"/resend", "Send link again", " to ", "Not confirmed.", "It gets no notifications until you open the link that was mailed to it."},
	notify.ChannelOff:         {"/switch-on", "Switch on", " ", "Switched off.", "The receiver answered 410 Gone, so nothing is sent to it or kept for it."},
}

func sendingWords(s notify.Sending) string {
	return pick(s.Notices > 1, plural(s.Notices, "notification"), reasonWords[s.Reason]) + pick(s.Error == "", " delivered", " not delivered")
}

func channelName(c notify.Channel) string { return channelWords[c.Kind] + " " + c.Address }

// AskToRemoveChannel comes before a channel goes, since its address cannot be read back to add it again.
func AskToRemoveChannel(c notify.Channel) Confirmation {
	effect := "Nothing more is sent to " + c.Address + "."
	if c.Waiting > 0 {
		effect += " That includes " + plural(c.Waiting, "notification") + " still waiting."
	}
	if c.Kind == notify.WebhookChannel {
		effect += " If you add it again, it gets a new secret."
	}
	return Confirmation{
		title: "Remove this channel?", effect: effect,
		button: "Remove channel", action: channelAction(c, "/remove"), back: ChannelsPath(c.Project),
	}
}
