package summary

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

// audience is a target that wants a summary, with what it is told about.
type audience struct {
	target config.Target
	pairs  []*config.Pair
	// values is nil unless the target stands under a pair's values. Names are unique only within one list.
	values []string
}

// audiences lists those that are told about any of some pairs.
func audiences(c *config.Config, running []config.Pair) (all []audience) {
	for _, target := range c.Notify {
		a := audience{target: target}
		for i := range c.Pairs {
			if target.Wants(c.Pairs[i].Name) {
				a.pairs = append(a.pairs, &c.Pairs[i])
			}
		}
		all = append(all, a)
	}
	for i := range c.Pairs {
		for _, settings := range c.Pairs[i].Values {
			for _, target := range settings.Notify {
				all = append(all, audience{target, []*config.Pair{&c.Pairs[i]}, settings.Values})
			}
		}
	}
	return slices.DeleteFunc(all, func(a audience) bool {
		return a.target.Summary == nil || !slices.ContainsFunc(running, func(p config.Pair) bool {
			return slices.ContainsFunc(a.pairs, func(own *config.Pair) bool { return own.Name == p.Name })
		})
	})
}

// shown follows Config.Targets: a value with targets of its own is for those alone, and they get nothing else.
func (a audience) shown(pair *config.Pair, value *string) bool {
	switch {
	case value == nil:
		return a.values == nil
	case a.values != nil:
		return slices.Contains(a.values, *value)
	default:
		own := pair.SettingsOf(*value)
		return own == nil || own.Notify == nil
	}
}

// key names the audience in the store. The hash tells apart targets of one name, under other values or in other configs.
func (a audience) key() string {
	var folders []string
	for _, pair := range a.pairs {
		folders = append(folders, recon.PairFolder(pair.Name))
	}
	slices.Sort(folders)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", folders, slices.Sorted(slices.Values(a.values))))
	return fmt.Sprintf("%s_%x", strings.ToLower(a.target.Name), sum[:6])
}

// latest is the date on which the target's time last came, on the clocks of its first pair.
func (a audience) latest(now time.Time) (date string, today bool) {
	local := now.In(a.pairs[0].Zone)
	year, month, day := local.Date()
	// Clocks are compared, not instants, so a time that a change of clocks skips still comes.
	if today = time.Duration(local.Hour())*time.Hour+time.Duration(local.Minute())*time.Minute >= *a.target.Summary; !today {
		day--
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), today
}

func (a audience) about() string {
	if a.values == nil {
		return ""
	}
	return " of " + a.pairs[0].Name + " " + format.SomeOf(a.values, 3)
}
