package main

import (
	"net/http"
	"testing"
)

func TestARefusalCannotPassForSpeed(t *testing.T) {
	for _, c := range []struct {
		name   string
		call   call
		status int
		reply  string
		passes bool
	}{
		{"the task", getTask(1), http.StatusOK, `{"structuredContent":{"task":{"key":"BENCH-1"}}}`, true},
		{"another task", getTask(1), http.StatusOK, `{"structuredContent":{"task":{"key":"BENCH-12"}}}`, false},
		{"the key only in text", getTask(1), http.StatusOK, `{"text":"{\"key\":\"BENCH-1\"}"}`, false},
		{"a tool's error", getTask(1), http.StatusOK, `{"structuredContent":{"task":{"key":"BENCH-1"}},"isError":true}`, false},
		{"the protocol's error", pollHandle("a"), http.StatusOK, `{"error":{"code":-32602}}`, false},
		{"an HTTP error", getTask(1), http.StatusTooManyRequests, `"key":"BENCH-1"`, false},
		{"nothing to claim", claimNext(), http.StatusOK, `{"structuredContent":{"next":"Nothing is ready."}}`, false},
		{"a full list", listing(`{}`, 2), http.StatusOK, `[{"key":"BENCH-1"},{"key":"BENCH-2"}]`, true},
		{"a short list", listing(`{}`, 2), http.StatusOK, `[{"key":"BENCH-1"}]`, false},
	} {
		if err := c.call.check(c.status, []byte(c.reply)); (err == nil) != c.passes {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
