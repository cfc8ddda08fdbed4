package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// The pacing of pulse.js.
const (
	hiddenDelay  = 2 * time.Second
	refreshEvery = time.Minute
)

// browser is one tab that keeps its page up to date, as live.js and pulse.js do. It must change when their pacing does.
type browser struct {
	session
	hidden bool
	// refreshed hears of each read of the region, when it began and when the one before did.
	refreshed func(began, before time.Time)
	lastRead  time.Time

	// queued holds the one read that may wait behind the one under way.
	queued chan struct{}
	// reading is held during the one under way.
	reading sync.Mutex

	mu        sync.Mutex
	region    region
	stamps    map[string]string // of the latest pulse
	scheduled bool
}

// region is a page's element with data-live.
type region struct{ address, project, stamp string }

// open loads a page, and leaves c following it.
func (b *browser) open(c *group, path string) error {
	b.queued, b.region = make(chan struct{}, 1), region{address: path}
	if err := b.read(c.ctx); err != nil {
		return err
	}
	c.start(b.follow)
	c.start(b.work)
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
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var pulse struct{ Stamps map[string]string }
			if err := json.Unmarshal([]byte(data), &pulse); err != nil {
				return fmt.Errorf("/live sent %q: %w", data, err)
			}
			b.hear(pulse.Stamps)
		}
	}
	return errors.Join(errors.New("a browser lost its live stream"), lines.Err())
}

func (b *browser) hear(stamps map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stamps = stamps
	if !b.hidden {
		b.catchUp()
	} else if !b.scheduled {
		b.scheduled = true
		time.AfterFunc(hiddenDelay, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.scheduled = false
			b.catchUp()
		})
	}
}

// catchUp needs the lock.
func (b *browser) catchUp() {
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
	b.lastRead = began
	return nil
}

// finishRead returns once the read that is under way has been timed, with when the last one began.
func (b *browser) finishRead() time.Time {
	b.reading.Lock()
	defer b.reading.Unlock()
	return b.lastRead
}

// read takes the region's new address too, since an inbox's names the questions that it shows.
func (b *browser) read(ctx context.Context) error {
	request, err := b.request(ctx, http.MethodGet, b.region.address, nil) // only this goroutine changes the region
	if err != nil {
		return err
	}
	request.Header.Set("Docket-Script", "1")
	response, err := b.send(request, http.StatusOK)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if status := response.Header.Get("Docket-Status"); status != "200" {
		return fmt.Errorf("%s gave a script the status %q", request.URL.Path, status)
	}
	page, err := unpacked(response)
	if err != nil {
		return err
	}
	latest, err := findRegion(page)
	if err != nil {
		return fmt.Errorf("%s: %w", request.URL.Path, err)
	}
	// The rest is received but not unpacked, which a real browser would do on its own cores.
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.region = latest
	return nil
}

var liveAttributes = regexp.MustCompile(`data-live="([^"]*)" data-project="([^"]*)" data-stamp="([^"]*)"`)

// findRegion reads no further than it must.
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
