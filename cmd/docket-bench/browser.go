package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// These copy the timings of the pages' script, live-status.js.
const (
	hiddenDelay  = 2 * time.Second
	refreshEvery = time.Minute
)

// browser is one tab that keeps its page up to date, as live.js and live-status.js do. It must change when their pacing does.
type browser struct {
	session
	hidden bool
	// refreshed is called after each reload, with the time at which it began, and the previous one's lastRead.
	refreshed func(began, before time.Time)
	// lastRead is a time before which the page shows every change: when its request was sent, plus waited, which is how long the
	// server says that it queued the request.
	lastRead time.Time
	waited   time.Duration

	// queued holds a request to reload. Any more are dropped while it waits.
	queued chan struct{}
	// reading is locked during a reload.
	reading sync.Mutex

	mu        sync.Mutex
	region    region
	stamps    map[string]string // each project's version, from the latest message of /live
	scheduled bool
}

// region is a page's element with data-live.
type region struct{ address, project, stamp string }

// open loads a page, and starts goroutines in g that keep it up to date.
func (b *browser) open(g *group, path string) error {
	b.queued, b.region = make(chan struct{}, 1), region{address: path}
	if err := b.read(g.ctx); err != nil {
		return err
	}
	g.start(b.follow)
	g.start(b.work)
	return nil
}

func (b *browser) follow(ctx context.Context) error {
	request, err := b.request(ctx, http.MethodGet, "/live", nil)
	if err != nil {
		return err
	}
	response, err := b.send(request, http.StatusOK)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines, stamps := bufio.NewScanner(response.Body), map[string]string{}
	for lines.Scan() {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var pulse struct {
				Stamps  map[string]string
				Partial bool
			}
			if err := json.Unmarshal([]byte(data), &pulse); err != nil {
				return fmt.Errorf("/live sent %q: %w", data, err)
			}
			if !pulse.Partial {
				clear(stamps)
			}
			maps.Copy(stamps, pulse.Stamps)
			b.onStamps(maps.Clone(stamps))
		}
	}
	return errors.Join(errors.New("a browser lost its live stream"), lines.Err())
}

func (b *browser) onStamps(stamps map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stamps = stamps
	if !b.hidden {
		b.refreshIfStale()
	} else if !b.scheduled {
		b.scheduled = true
		time.AfterFunc(hiddenDelay, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.scheduled = false
			b.refreshIfStale()
		})
	}
}

// refreshIfStale reloads the page if its project has changed. The caller holds b.mu.
func (b *browser) refreshIfStale() {
	if b.stamps[b.region.project] != b.region.stamp {
		b.refresh()
	}
}

func (b *browser) refresh() {
	select {
	case b.queued <- struct{}{}:
	default:
	}
}

func (b *browser) work(ctx context.Context) error {
	minutes := time.Tick(refreshEvery)
	for {
		select {
		case <-b.queued:
			if err := b.timeRead(ctx); err != nil {
				return err
			}
		case <-minutes:
			if !b.hidden {
				b.refresh()
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (b *browser) timeRead(ctx context.Context) error {
	b.reading.Lock()
	defer b.reading.Unlock()
	began := time.Now()
	if err := b.read(ctx); err != nil {
		return err
	}
	b.refreshed(began, b.lastRead)
	b.lastRead = began.Add(b.waited)
	return nil
}

// finishRead waits for any reload that is under way, and returns the time at which the last one began.
func (b *browser) finishRead() time.Time {
	b.reading.Lock()
	defer b.reading.Unlock()
	return b.lastRead
}

// read reloads the live region. It also takes the region's new address, since the inbox's address names the questions on it.
func (b *browser) read(ctx context.Context) error {
	request, err := b.request(ctx, http.MethodGet, b.region.address, nil) // only this goroutine changes the region
	if err != nil {
		return err
	}
	request.Header.Set("Docket-Script", "1")
	request.Header.Set("Docket-Update", "1")
	response, err := b.send(request, http.StatusOK)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if status := response.Header.Get("Docket-Status"); status != "200" {
		return fmt.Errorf("%s gave a script the status %q", request.URL.Path, status)
	}
	b.waited, _ = time.ParseDuration(strings.TrimPrefix(response.Header.Get("Server-Timing"), "queue;dur=") + "ms") // zero without the header
	page, err := decompressed(response)
	if err != nil {
		return err
	}
	latest, err := findRegion(page)
	if err != nil {
		return fmt.Errorf("%s: %w", request.URL.Path, err)
	}
	// The rest is received but not decompressed, which a real browser would do on its own cores.
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.region = latest
	return nil
}

var liveAttributes = regexp.MustCompile(`data-live="([^"]*)" data-project="([^"]*)" data-stamp="([^"]*)"`)

// findRegion reads a page only as far as its live region.
func findRegion(page io.Reader) (region, error) {
	for tags := bufio.NewReader(page); ; {
		tag, err := tags.ReadString('>')
		if m := liveAttributes.FindStringSubmatch(tag); m != nil {
			return region{html.UnescapeString(m[1]), m[2], m[3]}, nil
		} else if err != nil {
			return region{}, fmt.Errorf("the page has no live region: %w", err)
		}
	}
}
