package views

import "strings"

// Flash is a message that says what a form did, shown on the page that the form redirects to.
// It travels in that page's address as a code, so that a link cannot put words of its own on a page.
type Flash string

// The flash messages.
const (
	InvitationRevoked Flash = "invitation-revoked"
	RoleChanged       Flash = "role"
	PersonDisabled    Flash = "disabled"
	PersonEnabled     Flash = "enabled"
	ResetRevoked      Flash = "reset-revoked"
	AllRevoked        Flash = "all-revoked"
	NameChanged       Flash = "name"
	TimeZoneChanged   Flash = "time-zone"
	PasswordChanged   Flash = "password"
	PasskeyAdded      Flash = "passkey-added"
	PasskeyRenamed    Flash = "passkey-renamed"
	PasskeyRemoved    Flash = "passkey-removed"
	PasskeysRemoved   Flash = "passkeys-removed"
	BrowserSignedOut  Flash = "signed-out"
	OthersSignedOut   Flash = "others-signed-out"
	SetUpDone         Flash = "set-up"
	Linked            Flash = "linked"
	Unlinked          Flash = "unlinked"
	AssistantRevoked  Flash = "revoked"
	TokenRevoked      Flash = "token-revoked"
	PermissionRevoked Flash = "permission-revoked"
	SettingsSaved     Flash = "saved"
	MembersSaved      Flash = "members"
	MemberRemoved     Flash = "member-removed"
	MadePrivate       Flash = "private"
	MadeOpen          Flash = "open"
	PolicySaved       Flash = "policy"
	PolicyRemoved     Flash = "policy-removed"
	ColumnAdded       Flash = "column-added"
	ColumnSaved       Flash = "column-saved"
	ColumnMoved       Flash = "column-moved"
	ColumnRemoved     Flash = "column-removed"
	LabelRenamed      Flash = "label-renamed"
	LabelsMerged      Flash = "labels-merged"
	LabelDeleted      Flash = "label-deleted"
	ChannelAdded      Flash = "channel-added"
	ConfirmationSent  Flash = "confirmation-sent"
	ChannelConfirmed  Flash = "channel-confirmed"
	ChannelSwitchedOn Flash = "channel-on"
	ChannelRemoved    Flash = "channel-removed"
	GitHubRemoved     Flash = "github-removed"
	ReminderSaved     Flash = "reminder"
	ProjectArchived   Flash = "archived"
	ProjectIsBack     Flash = "brought-back"
	ProjectDeleted    Flash = "project-deleted"
	TaskDeleted       Flash = "task-deleted"
	DecisionBlanked   Flash = "blanked"
	ViewRemoved       Flash = "view-removed"
	TemplateAdded     Flash = "template-added"
	TemplateSaved     Flash = "template-saved"
	TemplateRemoved   Flash = "template-removed"
	ScheduleSaved     Flash = "schedule-saved"
	ScheduleRemoved   Flash = "schedule-removed"
)

var flashWords = map[Flash]string{
	InvitationRevoked: "The invitation is revoked. Its link no longer works.",
	RoleChanged:       "The role is saved.",
	PersonDisabled:    "The account is disabled and signed out everywhere.",
	PersonEnabled:     "The account is enabled. It can sign in, and its assistants work again.",
	ResetRevoked:      "The reset link is revoked.",
	AllRevoked:        "Their tokens, notification channels and links are revoked.",
	NameChanged:       "Your name is saved.",
	TimeZoneChanged:   "Your time zone is saved.",
	PasswordChanged:   "Your password is changed, and your other browsers are signed out.",
	PasskeyAdded:      "The passkey is added.",
	PasskeyRenamed:    "The passkey is renamed.",
	PasskeyRemoved:    "The passkey is removed.",
	PasskeysRemoved:   "Their passkeys are removed, and they are signed out everywhere.",
	BrowserSignedOut:  "That browser is signed out.",
	OthersSignedOut:   "Your other browsers are signed out.",
	SetUpDone:         "Docket is set up. Link your account below, since it has no password.",
	Linked:            "Your account is linked. You can now use single sign-on.",
	Unlinked:          "The account is unlinked and signed out everywhere.",
	AssistantRevoked:  "The assistant is revoked. Its tokens no longer work.",
	TokenRevoked:      "The token is revoked.",
	PermissionRevoked: "The standing permission is revoked. What it covered is asked again.",
	SettingsSaved:     "The settings are saved.",
	MembersSaved:      "The members are saved.",
	MemberRemoved:     "The member is removed.",
	MadePrivate:       "The project is now private.",
	MadeOpen:          "The project is now open to the whole team.",
	PolicySaved:       "The policy is saved. It applies to open questions too.",
	PolicyRemoved:     "The policy is removed.",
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
	GitHubRemoved:     "GitHub is disconnected.",
	ReminderSaved:     "The reminder is saved. It applies to open questions too.",
	ProjectArchived:   "Its claims have ended, and its schedules have stopped.",
	ProjectIsBack:     "The project is back.",
	ProjectDeleted:    "The project is deleted. Its decisions are kept for admins.",
	TaskDeleted:       "The task is deleted.",
	DecisionBlanked:   "The text is blanked.",
	ViewRemoved:       "The view is removed.",
	TemplateAdded:     "The template is added.",
	TemplateSaved:     "The template is saved. Tasks that it has started stay as they are.",
	TemplateRemoved:   "The template is removed.",
	ScheduleSaved:     "The schedule is saved.",
	ScheduleRemoved:   "The schedule is removed.",
}

// At adds the message to the address of the page that is to show it.
func (f Flash) At(address string) string {
	return address + If(strings.Contains(address, "?"), "&", "?") + "done=" + string(f)
}
