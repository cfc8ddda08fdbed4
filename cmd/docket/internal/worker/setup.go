package worker

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/docket/internal/acpclient"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/hook"
)

// What a run's folder holds.
const (
	inFolder   = "in"
	outFolder  = "out"
	briefFile  = "brief.md"
	configFile = "mcp.json"
	resultFile = "result.txt"
	lockFile   = "worker.lock"
)

const folderPrefix = "docket-"

// stayInFolder makes Claude Code start each command in the run's folder. It would otherwise stay where an earlier cd left it, and
// a standing permission for one folder would allow a command in another.
const stayInFolder = "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1"

const howToWork = `
## How this task is run

A worker has claimed this task for you, so do not claim or finish it yourself. Do the work and exit: what you print is its
result. Files that you leave in the folder named by DOCKET_OUT are attached to it.

If you need a decision, call Docket's ask_human tool and then exit. You are run again when it is settled, with the answer in this
brief. The same goes for subtasks that you add.

A person may send you a message while you work. It comes at the top of the replies of Docket's tools, so call get_task between long
steps and before you exit.
`

func (r *run) setUp(ctx context.Context) (err error) {
	if r.folder, err = os.MkdirTemp("", folderPrefix+r.Task.Key+"-"); err != nil {
		return err
	}
	if r.lock, err = lockFolder(r.folder); err != nil {
		return err
	}
	if err := cmp.Or(os.Mkdir(r.path(inFolder), 0o700), os.Mkdir(r.path(outFolder), 0o700)); err != nil {
		return err
	}
	if r.Repository != nil {
		if err := r.openWorktree(ctx); err != nil {
			return err
		}
	}
	if err := os.WriteFile(r.path(configFile), r.config(), 0o600); err != nil {
		return err
	}
	names, err := r.fetchFiles(ctx)
	if err != nil {
		return err
	}
	// A remote agent gets the brief as it is, since it has neither these folders nor Docket's tools.
	if err := r.downloadBrief(ctx); err != nil || r.Remote != nil {
		return err
	}
	brief, err := os.OpenFile(r.path(briefFile), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		_, err = fmt.Fprintf(brief, "\n## Files\n\nThese are in %s, which DOCKET_IN names.\n\n- %s\n", r.path(inFolder), strings.Join(names, "\n- "))
	}
	_, unwritten := brief.WriteString(r.worktreeBrief() + r.instructions())
	return cmp.Or(err, unwritten, brief.Close())
}

func (r *run) download(ctx context.Context, from *client.Client, path string) error {
	return r.retry(ctx, func() error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return cmp.Or(from.Transfer(ctx, http.MethodGet, nil, file), file.Close())
	})
}

// config returns the command's MCP settings, in the form that Claude Code's --mcp-config reads. The address says where the
// command runs, since Claude Code calls permission_prompt without a cwd.
func (r *run) config() []byte {
	address := r.task.URL() + "?prompts=1"
	if folder, err := filepath.Abs(r.dir); err == nil {
		folder, _ = filepath.EvalSymlinks(folder) // as the agent will spell it; without one, no standing permission applies
		at := hook.PlaceOf(folder)
		address += "&" + url.Values{"cwd": {at.Folder}, "checkout": {at.Checkout}, "repository": {at.Repository}}.Encode()
	}
	return fmt.Appendf(nil, `{"mcpServers":{"docket":{"type":"http","url":%s,"headers":{"Authorization":%s}}}}`+"\n",
		client.JSON(address), client.JSON("Bearer "+r.Token))
}

// environment returns the command's environment: the worker's own, plus the task's DOCKET_ variables. It drops the server's secrets,
// and every inherited variable that holds a Docket token, under whatever name.
func (r *run) environment() []string {
	secret := func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return anyToken.MatchString(variable) || name == "DOCKET_DB" || name == "DOCKET_SMTP" || name == "DOCKET_OIDC_CLIENT_SECRET" || name == "DOCKET_A2A_TOKEN"
	}
	inherited := r.inWorktree(slices.DeleteFunc(os.Environ(), secret))
	if r.ACP {
		inherited = append(inherited, acpclient.Environment)
	}
	return append(inherited, stayInFolder,
		"DOCKET_URL="+r.task.URL(), "DOCKET_TOKEN="+r.Token, "DOCKET_TASK="+r.Task.Key, "DOCKET_CLAIM_ID="+r.ClaimID,
		"DOCKET_MCP_CONFIG="+r.path(configFile), "DOCKET_IN="+r.path(inFolder), "DOCKET_OUT="+r.path(outFolder))
}
