// Command docket-bench measures the speed and memory of the real server, run as another process and called over HTTP.
//
// A run has parts, each in a file of its name: mixed, rates, peer, sizes, waits, logs, batch, postgres, stalls and idle. A part takes a copy of a database
// that package seed filled, starts a server on it, makes calls and returns a table. Every reply is checked, so that a quick
// refusal cannot count as speed. Whatever is compared is measured in alternation, so that noise affects both sides alike.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"docket/cmd/docket-bench/internal/seed"
)

type options struct {
	Only     []string `enum:"mixed,rates,peer,sizes,waits,logs,batch,postgres,stalls,idle" default:"mixed,rates,peer,sizes,waits,logs,batch,postgres,stalls,idle" placeholder:"PART" help:"The parts to run, of ${default}."`
	Docket   binary   `type:"existingfile" placeholder:"PATH" help:"The docket to measure. The default is to build the checkout's."`
	Against  []binary `type:"existingfile" sep:"none" placeholder:"PATH" help:"Another docket to compare with in mixed and postgres, such as an earlier release. Repeatable."`
	Backlog  string   `type:"existingfile" placeholder:"PATH" help:"Backlog.md's command. The default is backlog on the PATH."`
	Data     string   `type:"path" placeholder:"DIR" help:"Keep seeded databases here for later runs, which work on copies. The default is a temporary folder."`
	SeedOnly bool     `help:"Seed the three sizes into --data, and measure nothing."`

	Small  seed.Size `default:"1000" placeholder:"N" help:"Tasks on the small board of sizes. The default is ${default}."`
	Medium seed.Size `default:"10000" placeholder:"N" help:"Tasks for mixed, rates, peer, waits, logs, batch and postgres. The default is ${default}."`
	Large  seed.Size `default:"1000000" placeholder:"N" help:"Tasks on the large board of sizes, and for idle. The default is ${default}."`

	Duration    time.Duration `default:"10s" help:"How long mixed measures each docket and rates each call, in all, how long the runs of logs print, and how long idle rests."`
	Rounds      int           `default:"20" help:"The rounds that mixed, rates and postgres split their time into, and the starts that idle times."`
	Clients     int           `default:"16" help:"Clients at once in mixed and rates."`
	Samples     int           `default:"500" help:"Timed calls of each kind in sizes and peer."`
	PeerSamples int           `default:"5" help:"Timed calls of each kind to Backlog.md."`

	Waits    int           `default:"5000" help:"Calls of wait that are held."`
	Handles  int           `default:"100000" help:"Handles that are open meanwhile."`
	Browsers int           `default:"200" help:"Browsers that follow the board meanwhile."`
	Hidden   int           `default:"0" help:"How many of those browsers have their tab out of sight."`
	Answers  int           `default:"300" help:"Questions that are answered and timed."`
	Pace     time.Duration `default:"100ms" help:"The time from one answer to the next."`

	Runs         int `default:"50" help:"Runs that log at once in logs."`
	LogMegabytes int `default:"200" help:"How long one of their logs then grows."`

	Steps   int `default:"5000" help:"Steps of the group in batch."`
	Batches int `default:"3" help:"How many such groups it works through in each way."`

	PostgresDuration time.Duration `default:"25s" help:"How long postgres measures each side of a comparison, in all."`

	StallsOnPostgres bool   `help:"Run the stalls on PostgreSQL, and not on SQLite."`
	Stalls           string `placeholder:"REGEXP" help:"Run only the stalls whose names match."`
	StallPercent     int    `default:"100" placeholder:"N" help:"Shrink each stall to this percentage of its size."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case int(min(o.Small, o.Medium, o.Large)) < seed.MinSize:
		return fmt.Errorf("--small, --medium and --large must be %d or more", seed.MinSize)
	case min(o.Rounds, o.Clients, o.Samples, o.PeerSamples, o.Answers, o.Steps, o.Batches) < 1:
		return errors.New("--rounds, --clients, --samples, --peer-samples, --answers, --steps and --batches must be 1 or more")
	case min(o.Waits, o.Handles, o.Browsers, o.Hidden) < 0:
		return errors.New("--waits, --handles, --browsers and --hidden must be 0 or more")
	case o.Runs < 1 || o.Runs > 50 || o.LogMegabytes < 10:
		return errors.New("--runs must be from 1 to 50, and --log-megabytes 10 or more")
	case o.Hidden > o.Browsers:
		return errors.New("--hidden must not be more than --browsers")
	case min(o.Duration, o.PostgresDuration, o.Pace) <= 0:
		return errors.New("--duration, --postgres-duration and --pace must be more than 0")
	case len(o.Against) > 0 && !slices.Contains(o.Only, "mixed") && !slices.Contains(o.Only, "postgres"):
		return errors.New("--against needs the part mixed or postgres")
	case o.SeedOnly && o.Data == "":
		return errors.New("--seed-only needs --data")
	}
	return nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "docket-bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, progress io.Writer) error {
	b := &bench{out: out, progress: progress, began: time.Now()}
	parser := kong.Must(&b.options, kong.Name("docket-bench"),
		kong.Description("Measure Docket against its targets. A missed target is reported, and is no error."))
	if _, err := parser.Parse(args); err != nil {
		return fmt.Errorf("%w; see docket-bench --help", err)
	}
	return b.run(ctx)
}
