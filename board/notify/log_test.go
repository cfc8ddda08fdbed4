package notify

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"docket/board/internal/refusal"
)

func TestTheLogGivesACauseEvenForARefusalWithNoFaultBehindIt(t *testing.T) {
	for cause, err := range map[string]error{
		"disk is full":     refusal.Of(errors.New("the disk is full")),
		"database is busy": &refusal.Error{Code: refusal.Unavailable, Message: "The database is busy."},
	} {
		var log strings.Builder
		newSender(nil, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}).logFault("could not record a delivery", err)
		if !strings.Contains(log.String(), cause) {
			t.Errorf("%q lacks %q", log.String(), cause)
		}
	}
}
