package board_test

import (
	"fmt"
	"testing"
	"time"

	"docket/board"
	"docket/board/notify"
)

func webhook(path string) notify.NewChannel {
	return notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://user:hush@example.com/" + path}
}

func (w *world) channels(a board.Actor, project string) []notify.Channel {
	w.t.Helper()
	return try(w.Notifications.Channels(ctx, a, project)).must(w.t)
}

func TestAPersonSetsTheirOwnChannelsAndAnAdminAProjects(t *testing.T) {
	w := newWorld(t)
	viewer := w.Person("Vi", board.Viewer).Actor
	email := notify.NewChannel{Kind: notify.EmailChannel, Address: "vi@example.com"}
	own, hook := try(w.Notifications.AddChannel(ctx, viewer, email)).must(t), try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
	w.unchanged(func() {
		try(w.Notifications.AddChannel(ctx, w.bot, email)).refused(t, board.Forbidden)
		for _, a := range []board.Actor{w.ben, w.bot, viewer} {
			try(w.Notifications.AddChannel(ctx, a, webhook("b"))).refused(t, board.Forbidden)
			try(w.Notifications.Channels(ctx, a, "WEB")).refused(t, board.Forbidden)
			refused(t, w.Notifications.TestChannel(ctx, a, hook.ID), board.NotFound)
			refused(t, w.Notifications.RemoveChannel(ctx, a, hook.ID), board.NotFound)
		}
		refused(t, w.Notifications.RemoveChannel(ctx, w.ana, own.ID), board.NotFound)
	})
	equal(t, len(w.channels(w.ana, "")), 0)
	ok(t, w.Notifications.TestChannel(ctx, viewer, own.ID))
	ok(t, w.Notifications.RemoveChannel(ctx, viewer, own.ID))
	equal(t, len(w.channels(viewer, ""))+len(w.take()), 0)
}

func TestAChannelsSecretsAreNotShownAgain(t *testing.T) {
	w := newWorld(t)
	contains(t, try(w.Notifications.AddChannel(ctx, w.ana, webhook("secret/path1234?key=hush"))).must(t).Secret, "whsec_")
	c := w.channels(w.ana, "WEB")[0]
	same(t, []string{c.Address, c.Secret}, "https://example.com/…1234", "")
}

func TestAWrongChannelIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		kind          notify.ChannelKind
		address, says string
	}{
		{notify.EmailChannel, "a@example.com\r\nBcc: b@example.com", "one email address"},
		{notify.EmailChannel, "a@example.com, b@example.com", "one email address"},
		{notify.NtfyChannel, "example.com/topic", "https://"},
		{notify.NtfyChannel, "file:///topic", "https://"},
		{notify.NtfyChannel, "https://example.com/", "topic"},
		{notify.SlackChannel, "https://example.com/a", "ntfy"},
	} {
		try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: c.kind, Address: c.address})).refused(t, board.Invalid, c.says)
	}
	for i := range 10 {
		try(w.Notifications.AddChannel(ctx, w.ana, webhook(fmt.Sprint(i)))).must(t)
		if i == 0 {
			try(w.Notifications.AddChannel(ctx, w.ana, webhook("0"))).refused(t, board.Conflict)
		}
	}
	try(w.Notifications.AddChannel(ctx, w.ana, webhook("more"))).refused(t, board.TooLarge, "10")
}

func TestADeliveryThatIsNeverReportedIsGivenOutAgain(t *testing.T) {
	w := newWorld(t)
	try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
	w.add()
	w.add()
	lost := w.take()[0]
	w.Restart(notify.DeliveryLease - time.Millisecond)
	equal(t, len(w.take()), 0)
	w.Clock.Advance(time.Millisecond)
	equal(t, w.take()[0].Notices[0].ID, lost.Notices[0].ID)
	ok(t, w.Notifications.ReportDelivery(ctx, lost, notify.Report{}))
	equal(t, len(w.take()), 0) // the late report did not free the channel
}

func TestOnlyWhatKeepsFailingIsGivenUpAfterThreeDays(t *testing.T) {
	for _, report := range []notify.Report{{Error: "Down"}, {Error: "Not this", Refused: true}} {
		t.Run(report.Error, func(t *testing.T) {
			w := newWorld(t)
			try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
			w.add()
			for range 72 {
				ok(t, w.Notifications.ReportDelivery(ctx, w.take()[0], report))
				w.Clock.Advance(time.Hour)
			}
			w.add()
			ok(t, w.Notifications.ReportDelivery(ctx, w.take()[0], report))
			if w.Clock.Advance(2 * time.Second); report.Refused { // the new one went first
				ok(t, w.Notifications.ReportDelivery(ctx, w.take()[0], report))
			}
			c := w.channels(w.ana, "WEB")[0]
			equal(t, c.Waiting, 1)
			contains(t, c.Sendings[0].Error, "Given up")
		})
	}
}

func TestDowntimeAndOneFailureLoseNothing(t *testing.T) {
	w := newWorld(t)
	try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
	w.add()
	w.Restart(4 * 24 * time.Hour)
	ok(t, w.Notifications.ReportDelivery(ctx, w.take()[0], notify.Report{Error: "No network yet"}))
	equal(t, w.channels(w.ana, "WEB")[0].Waiting, 1)
}

func TestOnlyAChannelsOwnerWaitsForItsTest(t *testing.T) {
	w := newWorld(t)
	hook := try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
	ok(t, w.Notifications.TestChannel(ctx, w.ana, hook.ID))
	await := func(a board.Actor) func() reply[bool] {
		return held(w, func() (bool, error) { return true, w.Notifications.AwaitTest(ctx, a, hook.ID, time.Hour) })
	}
	await(w.ben)().must(t)
	tried := await(w.ana)
	until(t, "the owner waits", func() bool { return w.Load().Waits == 1 })
	ok(t, w.Notifications.ReportDelivery(ctx, w.take()[0], notify.Report{}))
	tried().must(t)
}
