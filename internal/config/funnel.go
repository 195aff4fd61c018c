package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Funnel is a chain of stages. Each of its hops is also among the config's pairs.
type Funnel struct {
	Name string
	Hops []Pair
}

// Hop is a pair's place in a funnel.
type Hop struct {
	Funnel string
	// Stages names the stage of each side.
	Stages recon.Sides[string]
	// Later pairs the sender with each stage after the receiver, and Earlier each stage before
	// the sender with the receiver. The nearest comes first. They are only searched, never drilled.
	Later, Earlier []Pair
	// ownKeys are the pair's keys that the receiving stage sets.
	ownKeys []string
}

// Funnel returns the funnel of that name, in any letter case. An empty name means the only funnel.
func (c *Config) Funnel(name string) (Funnel, error) {
	names := c.FunnelNames()
	if funnel, found := c.FindFunnel(name); found {
		return funnel, nil
	}
	switch {
	case len(names) == 0:
		return Funnel{}, recon.Usagef("funnels: missing; list one with a name and its stages, as in config.example.yaml, or use `whrecon drill` for a pair")
	case name != "":
		return Funnel{}, recon.Usagef("%s is not a funnel in the config; %s", shown(name), choices(name, "funnels", names))
	case len(names) > 1:
		return Funnel{}, recon.Usagef("the config has %d funnels; name one of them: %s", len(names), strings.Join(names, ", "))
	default:
		return c.Funnels[0], nil
	}
}

// FindFunnel is for a name that may be a pair's too. An empty one finds a funnel that is all that the config has.
func (c *Config) FindFunnel(name string) (Funnel, bool) {
	for _, funnel := range c.Funnels {
		if strings.EqualFold(funnel.Name, name) || name == "" && len(funnel.Hops) == len(c.Pairs) {
			return funnel, true
		}
	}
	return Funnel{}, false
}

// FunnelNames lists the funnels.
func (c *Config) FunnelNames() (names []string) {
	for _, funnel := range c.Funnels {
		names = append(names, funnel.Name)
	}
	return names
}

// Select returns each named pair once, and all pairs if none is named. A funnel's name stands for its hops.
func (c *Config) Select(names ...string) (pairs []Pair, err error) {
	if len(names) == 0 {
		return c.Pairs, nil
	}
	for _, name := range names {
		funnel, found := c.FindFunnel(name)
		if !found {
			pair, err := c.Pair(name)
			if err != nil {
				return nil, err
			}
			funnel.Hops = []Pair{pair}
		}
		for _, pair := range funnel.Hops {
			if !slices.Contains(PairNames(pairs), pair.Name) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, nil
}

// PairNames lists some pairs by name.
func PairNames(pairs []Pair) (names []string) {
	for i := range pairs {
		names = append(names, pairs[i].Name)
	}
	return names
}

// key is Pair.Key for a hop, whose keys stand under its funnel or under a stage.
func (h *Hop) key(keys []string) report.Key {
	funnel := report.Key{"funnels[" + h.Funnel + "]"}
	stage := func(name string) report.Key { return append(funnel, "stages["+name+"]") }
	if len(keys) == 0 {
		return funnel
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(keys[0], "[", "."), ".")
	switch side := recon.Side(first); {
	case side == recon.Sender || side == recon.Receiver:
		return append(stage(*h.Stages.Of(side)), keys[1:]...)
	case slices.Contains(h.ownKeys, first):
		return append(stage(h.Stages.Receiver), keys...)
	default:
		return append(funnel, keys...)
	}
}

// NameStages adds to an error about a hop which stages its sender and receiver are.
func (p *Pair) NameStages(err error) error {
	if p.Hop == nil || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w (the sender here is the stage %s of funnel %s, and the receiver is %s)", err, p.Hop.Stages.Sender, p.Hop.Funnel, p.Hop.Stages.Receiver)
}
