package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/suggest"
)

// Pair returns the pair of that name, in any letter case. An empty name means the only pair.
func (c *Config) Pair(name string) (Pair, error) {
	names := make([]string, len(c.Pairs))
	for i, pair := range c.Pairs {
		if strings.EqualFold(pair.Name, name) || name == "" && len(c.Pairs) == 1 {
			return pair, nil
		}
		names[i] = pair.Name
	}
	if funnel, found := c.FindFunnel(name); found {
		return Pair{}, recon.Usagef("%s is a funnel, and this command takes one pair; name one of its hops: %s; or see them all with `whrecon funnel %[1]s`",
			funnel.Name, strings.Join(PairNames(funnel.Hops), ", "))
	}
	list := strings.Join(names, ", ")
	if name == "" {
		return Pair{}, recon.Usagef("the config has %d pairs; name one of them: %s", len(names), list)
	}
	if closest, ok := suggest.Closest(name, append(names, c.FunnelNames()...)); ok {
		return Pair{}, recon.Usagef("%s is not a pair in the config, which has %s; did you mean %q?", shown(name), list, closest)
	}
	return Pair{}, recon.Usagef("%s is not a pair in the config; name one of these: %s", shown(name), list)
}

// FileZone is the zone of a file side's times and days.
func (p *Pair) FileZone(side recon.Side) *time.Location {
	return cmp.Or(p.Sides.Of(side).File.Zone, p.Zone)
}

// Roles lists every role that the pair can have.
func (p *Pair) Roles() recon.RoleList { return slices.Concat(recon.DefaultRoles, p.CustomRoles) }

var defaultPair = Pair{
	Zone:        time.UTC,
	Margin:      26 * time.Hour,
	MaxLateness: 30 * day,
	Watermark:   recon.WatermarkRule{Reserve: 15 * time.Minute, Min: time.Hour},
	Recheck:     72 * time.Hour,
	Lookback:    45 * day,
	Alert:       report.Thresholds{MinEvents: 5, MinShare: 0.005},
}

var pairFields = fields[Pair]{
	scalar("name", parseName, func(p *Pair) *string { return &p.Name }),
	scalar("timezone", parseZone, func(p *Pair) **time.Location { return &p.Zone }),
	scalar("compare", parseMode, func(p *Pair) *recon.Mode { return &p.Compare }),
	{"custom_roles", readLater},
	scalar("tolerance", parseTolerance, func(p *Pair) *decimal.Decimal { return &p.Tolerance }),
	{"ignore", func(v value, p *Pair) (err error) { p.Ignore, err = readIgnore(v); return err }},
	scalar("margin", ParseDuration, func(p *Pair) *time.Duration { return &p.Margin }),
	scalar("max_lateness", ParseDuration, func(p *Pair) *time.Duration { return &p.MaxLateness }),
	{"watermark", func(v value, p *Pair) error { return watermarkFields.read(v, &p.Watermark) }},
	recheckField, lookbackField, alertField,
	{"sender", func(v value, p *Pair) error { return readTableOrFile(v, &p.Sides.Sender) }},
	{"receiver", func(v value, p *Pair) error { return readTableOrFile(v, &p.Sides.Receiver) }},
	{"delivery_log", readDeliveryLog},
	{"redeliver", readRedeliver},
	// readSplit reads these two again, once the keys that they depend on are known.
	{"split_by", readLater},
	{"values", func(v value, _ *Pair) error { return readValueSettings(v, &Pair{}) }},
}

var watermarkFields = fields[recon.WatermarkRule]{
	scalar("reserve", ParseDuration, func(w *recon.WatermarkRule) *time.Duration { return &w.Reserve }),
	scalar("min", ParseDuration, func(w *recon.WatermarkRule) *time.Duration { return &w.Min }),
}

func readPairs(v value, defaults Pair) ([]Pair, error) {
	if !v.isList() {
		return nil, v.errorf(`takes a list; start each pair with a dash, as in "- name: acme"`)
	}
	items := v.items()
	pairs := make([]Pair, len(items))
	lines := map[string]int{}
	for i, item := range items {
		var err error
		if pairs[i], err = readPair(v.path, item, defaults); err != nil {
			return nil, err
		}
		// Names become folders, which some file systems tell apart only by their letters.
		folded := strings.ToLower(pairs[i].Name)
		if line, taken := lines[folded]; taken {
			return nil, item.at(item.pathTo("name"), item.node).errorf("%q already names the pair on line %d; give each pair a name of its own", pairs[i].Name, line)
		}
		lines[folded] = item.node.Line
	}
	return pairs, nil
}

// named gives an item of a list the path by which errors call it, if it has a name.
func (v value) named(listPath string) (_ value, name string, err error) {
	entries, _ := v.entries() // a mistake in them is left to the reading of the keys
	if e, found := findEntry(entries, "name"); found {
		name, err = parsed(e.value, parseName)
		v.path = listPath + "[" + name + "]"
	}
	return v, name, err
}

// readNamed reads the keys of a pair or of a funnel.
func readNamed(listPath string, v value, keys fields[Pair], pair *Pair) (value, error) {
	entries, _ := v.entries()
	v, _, err := v.named(listPath)
	if err == nil {
		err = readCustomRoles(entries, pair)
	}
	if err != nil {
		return v, err
	}
	v.custom = pair.CustomRoles
	return v, keys.read(v, pair)
}

func readPair(listPath string, v value, pair Pair) (Pair, error) {
	v, err := readNamed(listPath, v, pairFields, &pair)
	if err != nil {
		return Pair{}, err
	}
	if pair.Name == "" {
		return Pair{}, v.missing("name", `add one, as in "name: acme"`)
	}
	if !pair.Has(recon.Sender) && !pair.Has(recon.Receiver) {
		return Pair{}, v.missing("sender", `add it and the receiver with their tables, as in "sender: {table: dwh.events}"`)
	}
	// Read again, so that they know the roles. A mistake in them has been reported.
	entries, _ := v.entries()
	return pair, readSplit(entries, &pair)
}

var safeName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9_.-]{0,62}[A-Za-z0-9])?$`)

func parseName(text string) (string, error) {
	if !safeName.MatchString(text) {
		return "", fmt.Errorf("%s cannot name a folder and a metric label; use up to 64 of a-z, A-Z, 0-9, _, - and ., with a letter or digit at each end", shown(text))
	}
	return text, nil
}

func parseTolerance(text string) (decimal.Decimal, error) {
	tolerance, err := ParseMajor(text)
	if err != nil {
		err = fmt.Errorf("%s is not an amount in major units; write it like 0.01, with no sign, currency or percent", shown(text))
	}
	return tolerance, err
}

func parseMode(text string) (recon.Mode, error) {
	if mode := recon.Mode(strings.ToLower(text)); mode == recon.History || mode == recon.Current {
		return mode, nil
	}
	return "", fmt.Errorf("%s is not a way to compare; %s", shown(text), choices(text, "ways", []string{string(recon.History), string(recon.Current)}))
}
