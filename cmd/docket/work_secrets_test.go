package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// wantNoPieceOf fails if a text has ten characters in a row of any token's secret part.
func wantNoPieceOf(t *testing.T, text string, tokens ...string) {
	t.Helper()
	for _, token := range tokens {
		for secret := strings.TrimPrefix(token, "dkt_"); len(secret) >= 10; secret = secret[1:] {
			if at := strings.Index(text, secret[:10]); at >= 0 {
				t.Errorf("a token shows in %q", text[max(0, at-80):min(len(text), at+40)])
				break
			}
		}
	}
}

func TestTokensThatACommandPrintsAreBlankedOnTheBoardAndInTheLog(t *testing.T) {
	s := newShop(t)
	other := s.home.token("other")
	must(0, os.WriteFile(filepath.Join(s.dir, "found"), []byte(s.token+" "+other+"\n"), 0o600))
	keys := []string{s.add("status"), s.add("fail"), s.add("cut"), s.add("later")}
	w := s.work(`echo "$DOCKET_TOKEN" >> tokens; all="$DOCKET_TOKEN $(cat found)"
		start=$(printf %.20s "$DOCKET_TOKEN"); end=${DOCKET_TOKEN#"$start"}
		case $(head -n 1) in
		*status) printf 'half %s' "$start" >&2; ` + untilGo + ` echo "$end" >&2
			echo "result $all dkt_EXAMPLE"; printf 'dkt_\033[1m%s\033[0m\n' "${DOCKET_TOKEN#dkt_}"
			{ head -c 65520 /dev/zero; echo "file $all"; } > "$DOCKET_OUT/log-$DOCKET_TOKEN.txt";;
		*fail) echo "failure $all" >&2; exit 1;;
		*cut) { printf %s "$DOCKET_TOKEN"; head -c 16360 /dev/zero | tr '\0' .; } >&2; exit 1;;
		*later) echo "busy $all" >&2; exit 75;; esac`)
	s.until("half of the token is its status", func() bool { return strings.HasPrefix(s.card(keys[0]).StatusMessage, "half") })
	s.release()
	w.log.await(t, keys[3]+" will be tried again")

	api := operated{shop: s}
	stored := api.api("/attachments/" + script{s.server.url, s.token}.do(t, apiCall{path: "/tasks/" + keys[0]}).Task.Attachments[0].ID)
	stored += s.run("export", "--project", "WEB")
	wantIn(t, stored, "half ", "result ", "dkt_EXAMPLE", "file ", "failure ", "busy ")
	wantNoPieceOf(t, stored+w.log.String(), append(strings.Fields(s.file("tokens")), s.token, other)...)
}

func TestACommandsEnvironmentFolderAndArgumentsHoldNoTokenButTheClaims(t *testing.T) {
	s := newShop(t)
	other, key := s.home.token("other"), s.add("Look around")
	s.env = append(s.env, "PROFILE=Bearer "+other)

	refused := s.command("work", "--url", s.server.url, "--once", "--", "echo", "--token="+s.token)
	refused.Env = append(slices.Clip(refused.Env), "DOCKET_TOKEN="+s.token)
	said, err := refused.CombinedOutput()
	wantSentence(t, "", string(said), err, "the worker's own token")

	s.work(`{ env; find "$DOCKET_IN/.." -type f -exec cat {} +; } > seen; echo "$DOCKET_TOKEN" > token`)
	s.ends(key, "completed")
	wantIn(t, s.file("seen"), "Bearer "+s.file("token"))
	wantNoPieceOf(t, s.file("seen"), s.token, other)
}
