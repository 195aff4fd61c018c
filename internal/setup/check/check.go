// Package check tries each part of a config, and samples each pair's rows for what would make a drill mislead.
package check

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"

	"whrecon/internal/report"
)

// Request is one check of a config.
type Request struct {
	Config *config.Config
	Lines  config.Lines
	Pairs  []Subject
	// Notify sends each target a test message.
	Notify bool
	// Progress is told what the check is doing.
	Progress func(activity string)
}

// Subject is a pair, and the present in which its rows are recent.
type Subject struct {
	config.Pair
	Now time.Time
}

type checker struct {
	Request
	result report.Checkup
	// servers has each DSN's connection, or nil once it has failed.
	servers servers
}

// Run goes on after a part that fails. It returns an error only when it is interrupted.
func Run(ctx context.Context, req Request) (*report.Checkup, error) {
	c := &checker{Request: req, servers: servers{}}
	defer c.servers.close()
	c.result = report.Checkup{Format: report.CheckupFormat, Status: report.Passed, Hazards: []report.Hazard{}, Notes: []report.PairNote{}}
	for _, subject := range req.Pairs {
		c.pair(ctx, subject)
	}
	c.store(ctx)
	c.metrics(ctx)
	c.targets(ctx)
	switch {
	case slices.ContainsFunc(c.result.Parts, func(p report.Part) bool { return p.Status == report.Failed }):
		c.result.Status = report.Failed
	case len(c.result.Hazards) > 0:
		c.result.Status = report.Warned
	}
	return &c.result, ctx.Err()
}

// place is a part of the config: a pair's, or with no pair a top-level one.
type place struct {
	pair, name string
	key        report.Key
}

func topLevel(keys ...string) place { return place{name: strings.Join(keys, "."), key: keys} }

func inPair(pair config.Pair, keys ...string) place {
	return place{pair.Name, strings.Join(keys, "."), pair.Key(keys...)}
}

// try records a part's outcome, and reports whether it passed.
func (c *checker) try(at place, trial func() (detail string, err error)) bool {
	c.Progress(strings.TrimSpace("Checking " + at.pair + " " + at.name))
	part := report.Part{Pair: at.pair, Name: at.name, Status: report.Passed}
	part.Detail, part.Err = trial()
	if part.Err != nil {
		part.Status, part.Detail, part.Line = report.Failed, part.Err.Error(), c.lineOf(at, part.Err)
	}
	c.result.Parts = append(c.result.Parts, part)
	return part.Err == nil
}

func (c *checker) skip(at place, why string) {
	c.result.Parts = append(c.result.Parts, report.Part{Pair: at.pair, Name: at.name, Status: report.Skipped, Detail: why})
}

var leadingKey = regexp.MustCompile(`^[a-z_.]+:`)

// lineOf prefers the key that an error starts with to the part's own.
func (c *checker) lineOf(at place, err error) int {
	found, line := c.Lines.Find(at.key)
	i := slices.IndexFunc(c.Pairs, func(s Subject) bool { return s.Name == at.pair })
	if named := strings.TrimSuffix(leadingKey.FindString(err.Error()), ":"); named != "" && i >= 0 {
		if closer, closerLine := c.Lines.Find(c.Pairs[i].Key(strings.Split(named, ".")...)); len(closer) > max(1, len(found)-1) {
			return closerLine
		}
	}
	return line
}

func (c *checker) warn(pair string, hazards ...report.Hazard) {
	for _, h := range hazards {
		for i := range h.Edits {
			found, line := c.Lines.Find(h.Edits[i].Key)
			h.Edits[i].Found, h.Edits[i].Line = len(found), line
		}
		h.Pair = pair
		c.result.Hazards = append(c.result.Hazards, h)
	}
}

func (c *checker) note(pair, format string, args ...any) {
	c.result.Notes = append(c.result.Notes, report.PairNote{Pair: pair, Text: fmt.Sprintf(format, args...)})
}
