package views

import "strings"

// News is what a form did. It travels in the next page's address as a code, so that a link cannot put words on a page.
type News string

// The news of the team's forms.
const (
	InvitationRevoked News = "invitation-revoked"
	RoleChanged       News = "role"
	PersonDisabled    News = "disabled"
	PersonEnabled     News = "enabled"
	ResetRevoked      News = "reset-revoked"
	AllRevoked        News = "all-revoked"
	NameChanged       News = "name"
	PasswordChanged   News = "password"
	BrowserSignedOut  News = "signed-out"
	OthersSignedOut   News = "others-signed-out"
	SetUpDone         News = "set-up"
	Linked            News = "linked"
	Unlinked          News = "unlinked"
	AssistantRevoked  News = "revoked"
	TokenRevoked      News = "token-revoked"
	SettingsSaved     News = "saved"
	MembersSaved      News = "members"
	MemberRemoved     News = "member-removed"
	MadePrivate       News = "private"
	MadeOpen          News = "open"
	ColumnAdded       News = "column-added"
	ColumnSaved       News = "column-saved"
	ColumnMoved       News = "column-moved"
	ColumnRemoved     News = "column-removed"
	LabelRenamed      News = "label-renamed"
	LabelsMerged      News = "labels-merged"
	LabelDeleted      News = "label-deleted"
	ChannelAdded      News = "channel-added"
	ConfirmationSent  News = "confirmation-sent"
	ChannelConfirmed  News = "channel-confirmed"
	ChannelSwitchedOn News = "channel-on"
	ChannelRemoved    News = "channel-removed"
	ReminderSaved     News = "reminder"
)

var newsWords = map[News]string{
	InvitationRevoked: "The invitation is revoked. Its link no longer works.",
	RoleChanged:       "The role is saved.",
	PersonDisabled:    "The account is disabled and signed out everywhere.",
	PersonEnabled:     "The account is enabled. It can sign in, and its assistants work again.",
	ResetRevoked:      "The reset link is revoked.",
	AllRevoked:        "Their tokens, notification channels and links are revoked.",
	NameChanged:       "Your name is saved.",
	PasswordChanged:   "Your password is changed, and your other browsers are signed out.",
	BrowserSignedOut:  "That browser is signed out.",
	OthersSignedOut:   "Your other browsers are signed out.",
	SetUpDone:         "Docket is set up. Link your account below, since it has no password.",
	Linked:            "Your account is linked. You can now use single sign-on.",
	Unlinked:          "The account is unlinked and signed out everywhere.",
	AssistantRevoked:  "The assistant is revoked. Its tokens no longer work.",
	TokenRevoked:      "The token is revoked.",
	SettingsSaved:     "The settings are saved.",
	MembersSaved:      "The members are saved.",
	MemberRemoved:     "The member is removed.",
	MadePrivate:       "The project is now private.",
	MadeOpen:          "The project is now open to the whole team.",
	ColumnAdded:       "The column is added.",
	ColumnSaved:       "The column is saved.",
	ColumnMoved:       "The column is moved.",
	ColumnRemoved:     "The column is removed.",
	LabelRenamed:      "The label is renamed on every task.",
	LabelsMerged:      "The labels are merged.",
	LabelDeleted:      "The label is deleted.",
	ChannelAdded:      "The channel is added. Send a test to see that it works.",
	ConfirmationSent:  "A confirmation link is on its way to that address. Nothing else is sent there until you confirm it.",
	ChannelConfirmed:  "The address is confirmed. Notifications now go to it.",
	ChannelSwitchedOn: "The channel is switched on. It gets what happens from now on.",
	ChannelRemoved:    "The channel is removed.",
	ReminderSaved:     "The reminder is saved. It applies to open questions too.",
}

// At is the address of a page that tells the news.
func (n News) At(address string) string {
	return address + pick(strings.Contains(address, "?"), "&", "?") + "done=" + string(n)
}
