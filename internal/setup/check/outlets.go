package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/monitor/metrics"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/safehttp"
	"whrecon/internal/store"
)

// probePrefix starts the name of whatever a check writes, and removes again.
const probePrefix = "whrecon-check-"

func (c *checker) store(ctx context.Context) {
	at := topLevel("store")
	if c.Config.Store == "" {
		c.skip(at, "there is none; only run and redeliver need one")
		return
	}
	c.try(at, func() (string, error) {
		s, err := store.Open(ctx, c.Config.Store)
		if err != nil {
			return "", err
		}
		name := probePrefix + strings.ToLower(rand.Text())
		err = probeStore(ctx, s, name)
		return s.Location("") + " can be written, and refuses a second writer", cmp.Or(err, s.Delete(context.WithoutCancel(ctx), name))
	})
}

// probeStore tries what keeps two runs from sending one event twice.
func probeStore(ctx context.Context, s *store.Store, name string) error {
	if err := s.ProveExclusive(ctx, name); err != nil {
		return err
	}
	names, err := s.List(ctx, name)
	if err == nil && !slices.Contains(names, name) {
		return recon.Usagef("%s does not list an object that was just written, so a run could miss what another has sent; use another store", s.Location(""))
	}
	return err
}

// metrics publishes none: that would tell the monitoring that the job has run.
func (c *checker) metrics(ctx context.Context) {
	to := c.Config.Metrics
	if to.Textfile != "" {
		c.try(topLevel("metrics", "textfile"), func() (string, error) {
			folder := filepath.Dir(to.Textfile)
			probe, err := os.CreateTemp(folder, probePrefix)
			if err != nil {
				return "", recon.Usagef("%w; make %s a folder that this user can write to", errors.Unwrap(err), folder)
			}
			return folder + " can be written", errors.Join(probe.Close(), os.Remove(probe.Name()))
		})
	}
	if to.Pushgateway.IsSet() {
		c.try(topLevel("metrics", "pushgateway"), func() (string, error) { return "it answers; nothing was pushed", askGateway(ctx, to) })
	}
}

func askGateway(ctx context.Context, to config.Metrics) error {
	if err := metrics.Check(to); err != nil {
		return err
	}
	base, _ := to.Pushgateway.ResolveURL() // Check has resolved it
	ctx, cancel := context.WithTimeout(ctx, metrics.MaxPublish)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(base.Reveal(), "/")+"/-/ready", nil)
	if err != nil {
		return to.Pushgateway.Errorf("not a valid URL")
	}
	response, err := safehttp.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	switch code := response.StatusCode; {
	case code/100 == 3, code == http.StatusUnauthorized, code == http.StatusForbidden:
		return recon.Usagef("%w; check the URL, and its user and password", safehttp.Refusal(code))
	case code/100 == 5:
		return safehttp.Refusal(code)
	default:
		// Other servers that take pushes lack this path.
		return nil
	}
}

func (c *checker) targets(ctx context.Context) {
	tried := len(c.Config.Notify)
	for i, target := range c.Config.Notify {
		if wanted := slices.IndexFunc(c.Pairs, func(s Subject) bool { return target.Wants(s.Name) }); wanted >= 0 {
			c.target(ctx, place{name: "notify." + target.Name, key: report.Key{fmt.Sprintf("notify[%d]", i)}}, target, c.Pairs[wanted].Name)
		}
	}
	for _, subject := range c.Pairs {
		for i, own := range subject.Values {
			for k, target := range own.Notify {
				tried++
				c.target(ctx, inPair(subject.Pair, fmt.Sprintf("values[%d].notify[%d]", i, k)), target, subject.Name)
			}
		}
	}
	if c.Notify && tried == 0 {
		c.skip(topLevel("notify"), "the config has no target")
	}
}

func (c *checker) target(ctx context.Context, at place, target config.Target, pair string) {
	notifier, err := notify.New(target)
	if err == nil && !c.Notify {
		c.skip(at, "its secrets are set; --notify sends it a test message")
		return
	}
	c.try(at, func() (string, error) {
		if err != nil {
			return "", err
		}
		return "it took a test message", notifier.Send(ctx, testMessage(pair))
	})
}

func testMessage(pair string) notify.Message {
	return notify.Message{
		ID: probePrefix + strings.ToLower(rand.Text()), Pair: pair, Event: "test", Title: "whrecon: a test message",
		Lines: []notify.Line{{Text: "Someone ran whrecon check --notify. This is no incident."}},
	}
}
