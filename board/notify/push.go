package notify

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"
	"golang.org/x/net/publicsuffix"

	"docket/board/internal/textutil"
)

const (
	// pushSize is the size in bytes to which every push is padded. RFC 8030 allows 4,096, but Firefox's service refuses that much
	// for a phone.
	pushSize = 2048
	// maxPushPayload is what encryption leaves of that, after its header, delimiter and tag (RFC 8291, section 4).
	maxPushPayload = pushSize - 86 - 1 - 16
	maxPushLines   = 4

	// A push service keeps a push this long for a device that is offline.
	pushLife     = 24 * time.Hour
	testPushLife = 5 * time.Minute

	// topicLength is the longest that RFC 8030 allows. Apple decodes a topic as base64, so not every length would do.
	topicLength = 32
)

// pushPayload is what the pages' service worker shows.
type pushPayload struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	// Path is the page that the notification opens.
	Path string `json:"path"`
	// Tag makes the notification replace an earlier one that has the same.
	Tag string `json:"tag"`
}

// sendPush sends a Web Push (RFC 8030), which only the subscribed browser can decrypt (RFC 8291).
func (s *sender) sendPush(ctx context.Context, d Delivery) Report {
	topic := pushTopic(d)
	payload, err := s.encodePush(d.Notices, topic)
	if err != nil {
		return failureReport(err)
	}
	life, urgency := pushLife, webpush.UrgencyNormal
	if d.Notices[0].Reason == ReasonTest {
		life, urgency = testPushLife, webpush.UrgencyHigh
	} else if slices.ContainsFunc(d.Notices, func(n Notice) bool { return n.Question != "" }) {
		urgency = webpush.UrgencyHigh // which wakes a phone that is saving power
	}
	to := webpush.Subscription{Endpoint: d.subscription.Endpoint, Keys: webpush.Keys{P256dh: d.subscription.Key, Auth: d.subscription.Auth}}
	response, err := webpush.SendNotificationWithContext(ctx, payload, &to, &webpush.Options{
		HTTPClient: s.http, RecordSize: pushSize, Topic: topic, TTL: int(life.Seconds()), Urgency: urgency,
		Subscriber: pushContact(s.PublicURL), VAPIDPublicKey: d.pushKey.public, VAPIDPrivateKey: d.pushKey.private,
	})
	if err != nil {
		return failureReport(err)
	}
	defer response.Body.Close()
	report := reportOf(response)
	report.Gone = report.Gone || response.StatusCode == http.StatusNotFound // how RFC 8030 reports an expired subscription
	if secret := response.Request.URL.RequestURI(); secret != "/" {
		report.Error = strings.ReplaceAll(report.Error, secret, "/…") // an error page may repeat the address
	}
	return report
}

// pushTopic is the same for a question and its reminders, and for a message and its retries, so that the later push replaces
// the earlier. The push service reads it, so it is hashed with a secret that the service lacks.
func pushTopic(d Delivery) string {
	about := d.Notices[0].ID
	if len(d.Notices) == 1 && d.Notices[0].Question != "" {
		about = d.Notices[0].Question
	}
	return textutil.Hash(d.subscription.Auth + about)[:topicLength]
}

// encodePush shortens the body until the payload fits. In JSON a character takes up to six bytes, so the title always does.
func (s *sender) encodePush(notices []Notice, tag string) ([]byte, error) {
	title, lines, link := s.pushText(notices)
	payload := pushPayload{Title: title, Path: strings.TrimPrefix(link, s.PublicURL), Tag: tag}
	for characters := maxDetail; ; characters = characters * 3 / 4 {
		payload.Body = ""
		for _, line := range lines {
			payload.Body = joinNonEmpty("\n", payload.Body, cutMiddle(line, characters/len(lines)))
		}
		encoded, err := json.Marshal(payload)
		if err != nil || len(encoded) <= maxPushPayload {
			return encoded, err
		}
	}
}

func (s *sender) pushText(notices []Notice) (title string, lines []string, link string) {
	m := s.compose(notices)
	if len(notices) > 1 {
		for _, i := range m.items[:min(len(m.items), maxPushLines)] {
			lines = append(lines, i.headline)
		}
		return m.subject, lines, m.link
	}
	n := notices[0]
	if n.Question == "" {
		return m.subject, []string{m.items[0].detail}, m.link
	}
	// A phone shows only the start of a title, so a question's text goes in the body.
	body := shorten(n.Task+" · "+n.Text, math.MaxInt)
	n.Text, n.Title = "", ""
	return strings.TrimSuffix(s.item(n).headline, ":"), []string{body}, m.link
}

// pushContact is how a push service can reach whoever runs this server: a URL, or an email address without "mailto:". Apple
// refuses one whose host could not be on the internet, such as localhost or docket.local, so those get a placeholder.
func pushContact(publicURL string) string {
	const placeholder = "docket@example.com"
	u, err := url.Parse(publicURL)
	if err != nil {
		return placeholder
	}
	host := strings.ToLower(u.Hostname())
	dot := strings.LastIndexByte(host, '.')
	if _, registered := publicsuffix.PublicSuffix(host[dot+1:]); dot < 0 || !registered {
		return placeholder
	}
	return "https://" + host
}
