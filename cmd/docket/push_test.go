package main

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"docket/board/boardtest"
)

func TestAPushSurvivesAKillAndAGoneSubscriptionIsDropped(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { pushAcrossAKill(t, newTeam(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { pushAcrossAKill(t, newHome(t).on(boardtest.Postgres(t)).withTeam()) })
}

func pushAcrossAKill(t *testing.T, h *home) {
	// This server may not dial the phone's push service, so the push is still unsent when it is killed.
	phone, server := boardtest.NewPhone(t), h.serve()
	ana := signInAna(t, server)
	key := ana.open("/push/key")
	ana.submit("/account/notifications/device", url.Values{"endpoint": {phone.Endpoint}, "p256dh": {phone.Key}, "auth": {phone.Auth}})
	asked := connect(t, server.url+"/mcp", h.token("claude")).call("ask_human", object{"kind": "approval", "prompt": "지금 배포할까요?"})
	server.kill()
	if len(phone.Pushes) > 0 {
		t.Fatal("it was sent before the kill")
	}

	server = h.serve("--allow-network", "127.0.0.1/32")
	push := receive(t, phone.Pushes, "the push")
	if push.Shown.Body != "WEB-1 · 지금 배포할까요?" || push.Shown.Path != "/q/"+asked.Question.ID || push.ServerKey != key {
		t.Errorf("the push is %s, signed by %s and not %s", push.Payload, push.ServerKey, key)
	}

	phone.Status.Store(http.StatusGone)
	ana = signInAna(t, server)
	test := strings.Replace(ana.link("/account/notifications", "Remove"), "/remove", "/test", 1)
	ana.submit(test, nil)
	receive(t, phone.Pushes, "the test")
	for limit := time.Now().Add(time.Minute); !strings.Contains(ana.open("/account/notifications"), "None yet"); {
		if time.Now().After(limit) { // the limit only turns a hang into a failure
			t.Fatal("the device is still listed")
		}
	}
}
